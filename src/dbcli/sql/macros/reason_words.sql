-- A `reason_code` in words. `detail` is what it is about, such as an endpoint or a stage. Codes
-- that come with counts are put into words in `endpoint_evidence`.
create macro reason_words(code, detail) as
case code
    -- The rule's conditions.
    when 'incomplete' then 'results incomplete'
    when 'untested' then 'the stretches have not been tested yet; run dbcli compute'
    when 'placebo' then 'this is the control for noise'
    when 'no_change' then 'no scene changed by more than noise'
    when 'under_the_floor' then 'the mean change is no more than noise'
    when 'scenes_disagree' then 'too few scenes changed the same way by more than noise'
    when 'stretches_disagree' then 'the stretches differ too much to rule out chance'
    when 'recordings_disagree' then 'not every recording changed the same way'
    when 'runs_disagree' then 'within the noise between runs'
    when 'too_few_recordings' then 'it has one value for a recording, so it needs six recordings'
    when 'too_few_shared'
        then
            'the two have too few frames in common, since one was scored on a sample; run '
            || 'dbcli compute, or name it again with --method if it cannot be run'
    when 'losses_outweigh' then 'the losses outweigh the gains'
    when 'gains_outweigh' then 'the gains outweigh the losses'
    -- Why a gain is withheld.
    when 'broken_frames' then 'over 1% of its frames are broken'
    when 'contradicted' then 'it hurts at ' || detail
    when 'check_incomplete' then 'the results at ' || detail || ' are incomplete'
    when 'drift' then 'its output lies more than 3 px from its input'
    when 'no_motion' then 'it tracks no better than assuming no motion'
    when 'few_poses' then 'its score rests on under a third as many poses'
    -- Why there is no answer.
    when 'all_runs_lost' then 'every run of both is lost'
    when 'too_few_triples'
        then
            'flow agreement needs six triples of frames through which corners can be followed, '
            || 'and ' || detail || ' has fewer'
    when 'no_overlap' then 'no two frames overlap and move enough'
    when 'no_stage' then 'the study has no stage ' || detail
    when 'not_run' then 'the stage ' || detail || ' has not run; compute the study without --stage'
    when 'no_results' then 'the method or its baseline has no results here'
    -- `no_runs`, `misfit`, `data_lacks` and `left_out` come with their words.
    else detail
end;
