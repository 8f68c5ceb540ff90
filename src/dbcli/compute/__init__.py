"""From registered data to facts: numerical steps, the planner and the runner."""
