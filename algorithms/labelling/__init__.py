"""All that the labelling panel does, without its widgets. Only `panel` imports it.

Imports run down this list.

    proposals                       the patch or suggested place that waits for a label
    session                         keeps the model and its preview in step with the samples
    preview_layer, sample_layer     the two layers of the project
    learning, view_map, live_image  the slow work, which any thread may do
    background                      where it is done
"""
