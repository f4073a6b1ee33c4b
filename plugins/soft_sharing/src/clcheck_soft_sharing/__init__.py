"""`--soft-sharing`: CL-GL sharing emulated by copying, for drivers that have none."""

from clcheck import Api, Config, Options, hookimpl


def clcheck_options(options: Options) -> None:
    options.add(
        "--soft-sharing",
        action="store_true",
        help="emulate CL-GL sharing by copying; the results are marked as emulated",
    )


def clcheck_emulation(config: Config) -> str | None:
    return "emulated sharing" if config.option.soft_sharing else None


@hookimpl(tryfirst=True)
def clcheck_wrap_api(api: Api, config: Config) -> None:
    if config.option.soft_sharing:
        # Imported late, so that only the runs that use it pay for it.
        from . import opengl

        opengl.install(api)
