"""The labelling panel: widgets and map tools, over `algorithms.labelling`.

Only the desktop imports it. Imports run down this list.

    launcher                               the toolbar button and the menu entry
    dialog                                 words for the choices in the algorithms' dialogs
    dock                                   joins the parts to a session and to the map
    advice                                 says what to do next
    drawing                                the tools that make samples
    layer_choice, class_list, plot, keys   the other parts
    map_tools, controls                    what they are made of
"""
