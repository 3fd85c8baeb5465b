# The defaults: the published sizes and filters with our corrections, for any model and proteins.
{}
