-- The mean and 95% percentile cluster-bootstrap interval of any table, view or named subquery with
-- the columns `group_id` and `value`: `from cluster_interval('my_rows')`. Null values are left out.
-- A stage's own seed and replicate count give the interval that `effects` shows.
create macro cluster_interval(source, draw_seed := 20260711, replicates := 10000) as table
    with interval_groups as (
        select
            exact_sum(value) as total,
            count(*) as n_items,
            row_number() over (order by group_id) - 1 as place
        from query_table(source)
        where value is not null
        group by group_id
    ),

    interval_sizes as (
        select
            count(*) as n_groups,
            coalesce(sum(n_items), 0)::bigint as n_items,
            exact_sum(total) / sum(n_items) as mean
        from interval_groups
    ),

    interval_replicates as (
        select
            count(*) as n_drawn,
            sum(g.total) / sum(g.n_items) as mean
        from draws as d
        cross join interval_sizes as s
        inner join interval_groups as g on g.place = floor(d.u::double * s.n_groups)
        where d.seed = draw_seed and d.replicate < replicates and d.slot < s.n_groups
        group by d.replicate
    ),

    interval_ends as (
        select
            coalesce(sum(n_drawn), 0) as n_drawn,
            quantile_cont(mean, 0.025) as ci_low,
            quantile_cont(mean, 0.975) as ci_high
        from interval_replicates
    )

    select
        s.n_items,
        s.n_groups,
        s.mean,
        if(s.n_groups > 1, e.ci_low, null) as ci_low,
        if(s.n_groups > 1, e.ci_high, null) as ci_high
    from interval_sizes as s
    cross join interval_ends as e
    where if(
        e.n_drawn = s.n_groups * replicates,
        true,
        error('The table draws holds too few groups or replicates for this seed.')
    );
