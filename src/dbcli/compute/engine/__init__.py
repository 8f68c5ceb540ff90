"""Plans and computes results without knowing any particular method, matcher or measure.

It has five words:

- A *scope* is one stage of one study on one data set.
- A *cell* is one result to compute: one measure of one method's output on one frame or a few.
- A *key* is the digest of all that a cell's result depends on. Results are stored under it.
- A *plan* lists a scope's cells with their keys and labels.
- A *task* is the cells that read the same frames, which one worker computes together.
"""
