"""The label and help of each method option in `core.options.Options`."""

OPTION_HELP = {
    "preprocess": (
        "Preprocessing",
        "The first cut in the number of bands. ppp (parametric projection pursuit) gives each "
        "group of adjacent bands the weights that best separate your classes; average takes each "
        "group's mean; nth keeps one band of each; pca takes principal components; none keeps "
        "all. auto is ppp when there are many bands.",
    ),
    "n_groups": (
        "Features after preprocessing (0 = automatic)",
        "The number of equal band groups, or of principal components. 0 chooses from the data.",
    ),
    "index": (
        "Projection pursuit index",
        "What ppp maximises: the minimum or the average Bhattacharyya distance over pairs of "
        "classes, or negative entropy, which ignores the classes.",
    ),
    "extract": (
        "Feature extraction",
        "The second cut. da is discriminant analysis; kernel is its non-linear form; dbfe is "
        "decision-boundary and nwfe nonparametric weighted feature extraction; select keeps the "
        "best subset; none keeps all. auto chooses on held-out samples.",
    ),
    "n_features": (
        "Features after extraction (0 = automatic)",
        "How many features to keep. Discriminant analysis gives at most one fewer than there are "
        "classes. 0 chooses from the data.",
    ),
    "classifier": (
        "Classifier",
        "ml is Gaussian maximum likelihood; zero_mean_ml tells classes apart by their covariances "
        "alone; min_distance takes the nearest class mean.",
    ),
    "covariance": (
        "Covariance estimate",
        "auto regularises as far as the data need. sample is the plain estimate, which needs more "
        "pixels in each class than there are features; pooled shares one among all classes; looc "
        "mixes them by leave-one-out likelihood.",
    ),
    "priors": (
        "Prior probabilities",
        "equal treats all classes as equally common; training takes their shares of the training "
        "pixels; auto chooses on held-out samples.",
    ),
    "threshold": (
        "Leave unclassified (%)",
        "The percentage of each class's least likely pixels to leave unclassified, along with "
        "whatever resembles no class. 2 is usual; 0 classifies every pixel.",
    ),
    "spatial": (
        "Spatial context",
        "none classifies each pixel alone; smooth averages over similar neighbours and keeps "
        "edges; echo finds homogeneous fields and classifies each as a whole. auto smooths as much "
        "as held-out samples support.",
    ),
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
        "How readily a cell joins a neighbouring field. Higher values give larger fields.",
    ),
}
