"""One module for each library that decodes images, each following what its formats declare.

A module gives `header(file, path)`, which also makes sure that the file is whole and opaque, and
`levels(file, path)`. `file` is open for reading, and `path` is for messages.
"""
