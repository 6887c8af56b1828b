"""Small matrices are slower on many threads."""

from threadpoolctl import ThreadpoolController


class OneThread:
    """Limits BLAS inside a `with` block. It is entered for every trial, which `limit()` is too slow for."""

    def __init__(self) -> None:
        self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers

    def __enter__(self) -> None:
        self._limited = [(each, count) for each in self._libraries if (count := each.get_num_threads() or 1) > 1]
        for library, _ in self._limited:
            library.set_num_threads(1)

    def __exit__(self, *error: object) -> None:
        for library, count in self._limited:
            library.set_num_threads(count)
