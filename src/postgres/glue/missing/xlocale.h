// conda-forge's server headers include this header, which glibc has dropped. They use nothing from it.
