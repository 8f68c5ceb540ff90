-- One row per recording, method and frame that is scored, `blur` included: what the input is like
-- there, and the method's scores. Both frames of a matched pair have the pair's values.
--   frame_id: The name of the frame, as a folder of outputs has it.
--   time_s: Its time from the recording's first frame.
--   blur_effect: How blurred the input looks, from 0 for sharp to 1. Every method's row has the
--     input's value.
--   motion_px: How far the median pixel moves from one frame to the next. Null where the flow
--     between the pair's frames could not be found.
--   psnr: The method's RGB PSNR, in dB. Null without a reference.
--   net_matches: Its correct minus wrong matches in the pair, with the first matcher. Null where
--     the pair moves too little, or has no flow.
--   step_accuracy: The accuracy of the built-in tracker's step to the next frame.
--   lost_step: Whether that step scores 0: it has no pose, or misplaces the scene by 4% of its
--     depth.
--   lost_pair: Whether the pair has no flow, or under `odometry.min_inliers` correct matches, which
--     is too few for a tracker's step. Null where it moves too little to tell.
--   broken: Whether the output is a broken frame. Null for `blur` and `sharp`.
with settings as (
    select
        study,
        coalesce(config ->> '$.two_view.matchers[0]', 'sift') as matcher,
        config ->> '$.features.detectors[0]' as detector,
        (config ->> '$.odometry.min_inliers')::integer as least_matches
    from studies
),

-- A pair's values also go to its later frame.
by_frame as (
    select
        v.* exclude (part),
        unnest(if(v.stage = 'two_view' and v.partner is not null, [v.part, v.partner], [v.part]))
            as part,
        v.part as first_part
    from cell_values as v
    where
        is_question_stage(v.stage) and v.part is not null and v.setting = 'primary'
        and v.method != 'placebo'
),

scored as materialized (
    select
        v.study,
        v.dataset,
        v.item_id,
        v.part,
        v.method,
        s.least_matches,
        min(v.value) filter (where v.metric = 'blur_effect') as blur_effect,
        min(v.value) filter (where v.metric = 'motion_px') as motion_px,
        exact_mean(if(v.metric = 'psnr_rgb', v.value, null)) as psnr,
        exact_mean(if(v.metric = s.matcher || '_net_matches', v.value, null)) as net_matches,
        exact_mean(if(v.metric = s.matcher || '_correct_matches', v.value, null)) as n_correct,
        bool_or(v.metric = s.matcher || '_usable_pairs') as is_paired,
        exact_mean(if(v.metric = s.detector || '_step_accuracy', v.value, null)) as step_accuracy
    from by_frame as v
    inner join settings as s using (study)
    -- The pairs of a sampled method overlap, and only some are those of the stretches.
    left join stretches as t
        on (v.study, v.dataset, v.item_id, v.first_part) = (t.study, t.dataset, t.item_id, t.part)
    where t.scored and (v.stage != 'two_view' or v.partner is null or v.partner = t.partner)
    group by v.study, v.dataset, v.item_id, v.part, v.method, s.least_matches
)

select
    m.study,
    m.dataset,
    m.item_id,
    m.method,
    m.part as frame,
    f.frame_id,
    f.time_s,
    t.stretch,
    i.blur_effect,
    i.motion_px,
    m.psnr,
    m.net_matches,
    m.step_accuracy,
    m.step_accuracy = 0 as lost_step,
    if(m.is_paired and i.motion_px is null, true, m.n_correct < m.least_matches) as lost_pair,
    c.broken
from scored as m
inner join frame_times as f using (dataset, item_id, part)
inner join stretches as t using (study, dataset, item_id, part)
left join checked_frames as c using (study, dataset, item_id, part, method)
left join scored as i
    on (m.study, m.dataset, m.item_id, m.part, 'blur') = (
        i.study, i.dataset, i.item_id, i.part, i.method
    )
