-- One row per recording, user's tracker, method and run. A run that is still to be made or scored
-- has a null `lost`, and no figures.
--   coverage: The share of the recording's seconds that hold a pose. With ground truth, only the
--     frames and poses that have some count, and any other seconds that this tracker covers.
--   lost: Whether it gave no usable trajectory, or under 80% of this tracker's best coverage on the
--     recording. A lost run ranks last, whatever its score.
--   why: Why it is lost, else null.
--   repeated: Whether an earlier run has the very same poses, so that this one is not counted.
with runs as (
    select
        study,
        dataset,
        item_id,
        tracker,
        kind,
        method,
        run,
        max(if(measure = 'tracker_errors', key, null)) as key,
        max(if(measure = 'tracker_flow', key, null)) as flow_key
    from tracker_plan
    group by all
),

covered as (
    select
        r.* exclude (key, flow_key),
        e.* exclude (key, time_s, ate_m, misfit),
        f.n_triples,
        f.n_dropped,
        f.as_still as still_flow_agreement,
        if(g.item_id is null, 'flow_agreement', 'ate_rmse_m') as judged_by,
        -- Poor poses fit some convention a little, but not as well as sound runs fit their own.
        if(
            f.as_other < 0.8 * max(greatest(f.as_camera, f.as_body)) over recording, null, f.misfit
        ) as flow_misfit,
        if(g.item_id is null, flow_misfit, e.misfit) as misfit,
        case
            -- Beside an ATE, a misfit withholds nothing, so the figure itself must not mislead.
            when f.n_triples < least_units() or (flow_misfit || g.item_id) is not null then null
            when sum(f.as_body - f.as_camera) over recording > 0 then f.as_body
            else f.as_camera
        end as flow_agreement,
        e.key is not null
        and (g.item_id is not null or f.key is not null or e.fault is not null) as done,
        len(e.seconds) / nullif(list_unique(flatten(
            list(e.seconds || e.frame_seconds) over recording
        )), 0) as coverage,
        max(if(e.fault is null, len(e.seconds), null)) over recording as most_seconds
    from runs as r
    left join tracker_errors as e using (key)
    left join tracker_flows as f on r.flow_key = f.key
    left join ground_truths as g using (dataset, item_id)
    window recording as (partition by r.study, r.dataset, r.item_id, r.tracker)
),

judged as (
    select
        *,
        coalesce(fault, if(
            5 * len(seconds) < 4 * most_seconds,
            format('it covers {} s, and the best run {} s', len(seconds), most_seconds), null
        )) as why
    from covered
)

select
    study,
    dataset,
    item_id,
    tracker,
    method,
    run,
    ate_rmse_m,
    rpe_translation_m,
    rpe_rotation_deg,
    scale,
    scaled,
    coverage,
    if(done, why is not null, null) as lost,
    why,
    -- A command that fails alike on five different inputs has failed five times.
    digest is not null and not (kind = 'command' and why is not null)
    and run > min(run) over (partition by study, dataset, item_id, tracker, method, digest)
        as repeated,
    n_poses,
    n_matched,
    still_ate_m,
    still_rotation_deg,
    misfit,
    scaled_ate_m,
    n_frozen,
    judged_by,
    flow_agreement,
    still_flow_agreement,
    n_triples,
    n_dropped,
    if(done, coalesce(posed_share, if(n_poses = 0, 0, null)), null) as posed_share
from judged
