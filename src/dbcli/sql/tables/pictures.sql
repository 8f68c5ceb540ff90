-- One row per example image that the report draws. Images are small grey JPEG files.
--   width: The width in pixels of the image that was measured, before it was scaled down.
--   height: Its height.
--   image: The method's output.
--   reference: The sharp reference.
--   detail: The centre of the output, at full resolution. Null in a picture of matches.
--   reference_detail: The same part of the reference.
--   error_map: The absolute error, with white for 0.25 or more. Null in a picture of matches.
--   inlier_points: Up to 400 evenly chosen inliers, as x and y in the output and then in the
--     reference. Null in a picture of errors.
--   wrong_points: In a picture of `two_view`, the wrong matches. There `inlier_points` are the
--     correct ones, and `reference` is the second image of the pair.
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
    wrong_points double[]
);
