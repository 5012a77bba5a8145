// `dottok package` writes this file anew, with the package's models.
const bundledNames = <String>[];
