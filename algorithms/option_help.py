"""The label and help of each method option in `core.options.Options`."""

OPTION_HELP = {
    "preprocess": (
        "Preprocessing",
        "The first cut in the number of bands. ppp (parametric projection pursuit) gives each "
        "group of adjacent bands the weights that best separate your classes; average takes each "
        "group's mean; nth keeps one band of each; pca takes principal components; none keeps "
        "all. auto is ppp with more than 30 bands, and otherwise none.",
    ),
    "n_groups": (
        "Features after preprocessing (0 = automatic)",
        "The number of equal band groups, or of principal components. With 0, ppp finds its own "
        "groups, and the others make 22.",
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
        "best subset; none keeps all. For a map, auto is kernel, unless da does clearly better on "
        "held-out samples.",
    ),
    "n_features": (
        "Features after extraction (0 = automatic)",
        "How many features to keep. Discriminant analysis gives at most one fewer than there are "
        "classes, and with 0 keeps them all. For the other methods, 0 chooses from the data.",
    ),
    "classifier": (
        "Classifier",
        "ml is Gaussian maximum likelihood; zero_mean_ml tells classes apart by their covariances "
        "alone; min_distance takes the nearest class mean.",
    ),
    "covariance": (
        "Covariance estimate",
        "sample is the plain estimate, which needs more pixels in each class than there are "
        "features; pooled shares one among all classes; looc mixes them by leave-one-out "
        "likelihood. auto is pooled, or each class's own drawn towards the pooled one.",
    ),
    "priors": (
        "Prior probabilities",
        "equal treats all classes as equally common; training takes their shares of the training "
        "pixels. auto usually does too, but where the classes have about as many pixels each, it "
        "estimates their shares from the image or treats them as equal.",
    ),
    "threshold": (
        "Leave unclassified (%)",
        "The percentage of each class's least likely pixels to leave unclassified, along with "
        "whatever resembles no class. 2 is usual; 0 classifies every pixel.",
    ),
    "spatial": (
        "Spatial context",
        "none classifies each pixel alone; smooth averages over similar neighbours and keeps "
        "edges; echo finds homogeneous fields and classifies each as a whole. auto smooths "
        "lightly for points and strongly for large polygons, unless held-out samples clearly "
        "favour another strength, or none.",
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
        "How readily a small field joins a larger one beside it. Higher values give larger fields.",
    ),
}
