-- One row per example image that the report draws. Images are small JPEG files: in colour in the
-- stages that answer the three questions, and grey in the paper's.
--   width: The width in pixels of the image that was measured, before it was scaled down.
--   height: Its height.
--   image: The method's output. Null in a picture of correct and wrong matches.
--   reference: The sharp reference. In a close-up, only the blurred input's row has it.
--   detail: A part of the output at full resolution: the centre in a picture of errors, and in a
--     close-up the part in which two methods differ most.
--   reference_detail: The same part of the reference.
--   error_map: The absolute error, with white for 0.25 or more. Only in a picture of errors.
--   inlier_points: Evenly chosen inliers or correct matches, each as x and y in the output and then
--     in the image that it was matched with.
--   wrong_points: The wrong matches, thinned out as the correct ones are.
--   n_correct: All correct matches, before they were thinned out.
--   n_wrong: All wrong matches.
--   detail_box: A close-up's left, top, width and height, in pixels.
create table pictures (
    key uuid,
    width integer,
    height integer,
    image blob,
    reference blob,
    detail blob,
    reference_detail blob,
    error_map blob,
    inlier_points double[],
    wrong_points double[],
    n_correct integer,
    n_wrong integer,
    detail_box double[]
);
