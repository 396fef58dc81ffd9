"""The label and help of each method option in `core.options.Options`.

What each of an option's methods does is added from `core.methods.METHODS`.
"""

OPTION_HELP = {
    "preprocess": ("Preprocessing", "The first cut in the number of bands."),
    "n_groups": (
        "Features after preprocessing (0 = automatic)",
        "The number of equal band groups, or of principal components. With 0, ppp finds its own "
        "groups, and the others make 22.",
    ),
    "index": ("Projection pursuit index", "What ppp maximises."),
    "extract": ("Feature extraction", "The second cut."),
    "n_features": (
        "Features after extraction (0 = automatic)",
        "How many features to keep. Discriminant analysis gives at most one fewer than there are "
        "classes, and with 0 keeps them all. For the other methods, 0 chooses from the data.",
    ),
    "classifier": ("Classifier", "The rule that gives each pixel its class."),
    "covariance": ("Covariance estimate", "How the spread of each class is estimated."),
    "priors": ("Prior probabilities", "How common each class is taken to be."),
    "threshold": (
        "Leave unclassified (%)",
        "The percentage of each class's least likely pixels to leave unclassified, along with "
        "whatever resembles no class. 2 is usual; 0 classifies every pixel.",
    ),
    "spatial": ("Spatial context", "How a pixel's neighbours count."),
    "subclasses": (
        "Split classes into spectral subclasses",
        "For classes that look several ways, such as red and grey roofs. The map still shows your "
        "classes.",
    ),
    "enhance": (
        "Enhance statistics with unlabelled pixels",
        "Refines the class statistics with a sample of the whole image. It helps only if your "
        "classes cover everything in it.",
    ),
    "seed": ("Random seed", "The same inputs and seed give the same result."),
    "echo_cell_size": ("ECHO cell size (pixels)", "The side of the square cells that ECHO joins."),
    "echo_homogeneity": (
        "ECHO homogeneity threshold (%)",
        "The percentage of pure cells that may fail the test of being one class. The pixels of a "
        "cell that fails are classified one by one.",
    ),
    "echo_annexation": (
        "ECHO annexation threshold",
        "How readily a small field joins a larger one beside it. Higher values give larger fields.",
    ),
}
