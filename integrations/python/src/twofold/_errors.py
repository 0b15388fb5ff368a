"""The exceptions that the package raises."""


class Error(Exception):
    """The base of Twofold's exceptions."""


class InputError(Error, ValueError):
    """An option, a model or a picture cannot be used, or the upscaler is closed."""


class DeviceError(Error, RuntimeError):
    """The device is missing, has failed, or has too little memory."""


class ForkError(Error, RuntimeError):
    """This process is a fork of one that had already used Twofold."""
