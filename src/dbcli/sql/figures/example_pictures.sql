-- One row per stored picture that a study asks for. `pictures` describes the images.
--   width: The width in pixels of the image that was measured.
--   height: Its height.
--   image: The method's output.
--   reference: The sharp reference.
--   detail: A part of the output, at full resolution.
--   reference_detail: The same part of the reference.
--   error_map: The absolute error.
--   inlier_points: Inliers, as x and y in the output and then in the reference.
--   wrong_points: The wrong matches, in a picture of `two_view`.
--   n_correct: All correct matches there.
--   n_wrong: All wrong matches.
--   detail_box: A close-up's left, top, width and height, in pixels.
select
    p.study,
    p.stage,
    p.dataset,
    p.item_id,
    p.method,
    f.width,
    f.height,
    f.image,
    f.reference,
    f.detail,
    f.reference_detail,
    f.error_map,
    f.inlier_points,
    f.wrong_points,
    p.part,
    p.setting,
    f.n_correct,
    f.n_wrong,
    f.detail_box
from plan as p
inner join pictures as f using (key)
