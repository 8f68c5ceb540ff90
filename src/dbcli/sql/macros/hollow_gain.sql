-- The `reason_code` for a lower error that shows no better tracking, else null. The arguments list
-- the winner's and the loser's rows of `tracker_recordings`. See `typical_worst` for several
-- recordings.
create macro hollow_gain(winners, losers) as
case
    when
        typical_worst(list_transform(list_zip(winners, losers), lambda p: if(
            -- Where the camera mostly turns, a tracker can drift by more than it moves.
            2 * p[2]['n_lost'] > p[2]['n_runs']
            and 2 * p[1]['rpe_rotation_deg'] < p[1]['still_rotation_deg'],
            0, p[1]['error'] / p[1]['still_error']
        ))) > 0.9
        then 'no_motion'
    when
        typical_worst(list_transform(
            list_zip(winners, losers), lambda p: p[2]['n_matched'] / p[1]['n_matched']
        )) > 3
        then 'few_poses'
end;
