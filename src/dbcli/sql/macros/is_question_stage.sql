-- Whether one of the three questions rests on this stage.
create macro is_question_stage(stage) as stage in ('pixels', 'two_view', 'tracking');
