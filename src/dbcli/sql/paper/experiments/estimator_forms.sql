-- One row per form of the direction estimators. The paper's tables give both.
--   infix: What the form adds to a method's label: `tensor_printed_l13` against `tensor_l13`.
select
    unnest(['as printed', 'corrected']) as estimators,
    unnest(['_printed', '']) as infix
