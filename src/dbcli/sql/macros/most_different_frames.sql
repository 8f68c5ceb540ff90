-- For each study and data set, the frame on which the best and the worst of these methods lie
-- furthest apart at the question `pixels`, among the frames that they all have. A frame that
-- equals its reference has the highest PSNR, 100 dB, and shows nothing.
create macro most_different_frames(chosen) as table
    with spreads as (
        select
            s.study,
            s.dataset,
            s.frame_id,
            s.metric,
            max(s.value) - min(s.value) as spread
        from frame_scores as s
        inner join question_metrics as q using (study, dataset, metric)
        where q.question = 'pixels' and list_contains(chosen, s.method)
        group by all
        having count(*) = len(chosen) and max(s.value) < 100
    )

    select * from spreads
    qualify row_number() over (partition by study, dataset order by spread desc, frame_id asc) = 1
