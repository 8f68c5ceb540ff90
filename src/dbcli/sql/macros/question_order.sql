-- A question's place: pixels, then matches, then the trajectory.
create macro question_order(question) as
list_position(['pixels', 'matches', 'trajectory'], question);
