"""Every error code that can be provoked. Each case makes one mistake in a valid call."""

from clcheck import CL, GL, Case, Family, Harm, Rig, expect_code, extension, images
from clcheck.kit.errors import Fixtures, Mistake
from clcheck_gl_images.checks import small
from clcheck_gl_images.drawing import multisample_texture
from clcheck_gl_images.es import gl_needs
from clcheck_gl_images.formats import FORMATS
from clcheck_gl_images.mistakes import table
from clcheck_gl_images.sharing import SHARES, Image, acquired
from clcheck_gl_images.surfaces import filled
from clcheck_gl_images.targets import MULTISAMPLE_TARGETS, TEXTURE_2D, padded
from clcheck_gl_images.texels import blank

family = Family("gl_images.errors", SHARES, smoke=["*"], section="API#cl_khr_gl_sharing")


def _check(rig: Rig, mistake: Mistake) -> None:
    fixtures = Fixtures(rig, rig.shared)
    mistake.call.prepare(fixtures)  # the valid objects exist too, whichever the mistake replaces
    mistake.check(fixtures, before=GL.glFinish)


family.cases(lambda: table.cases(Case, _check))

_OPAQUE = {"depth_stencil": "cl_khr_gl_depth_images", "multisample": "cl_khr_gl_msaa_sharing"}
_TARGETS = {"depth_stencil": TEXTURE_2D, "multisample": MULTISAMPLE_TARGETS[0]}


@family.case(
    "host_commands.{kind}",
    kind=_OPAQUE,
    needs=lambda kind: [images(), extension(_OPAQUE[kind]), *gl_needs(_TARGETS[kind])],
    harm=Harm.INVALID,
    section="API#restrictions-on-depth-stencil-images",
)
def host_commands(rig: Rig, kind: str) -> None:
    """The seven host commands on images give CL_INVALID_OPERATION for a depth-stencil or a
    multisample one."""
    size, context = small(TEXTURE_2D), rig.shared

    def shared() -> int:
        if kind == "multisample":
            surface = multisample_texture(rig, _TARGETS[kind], FORMATS["rgba8"], size, 2)[0]
            return Image(surface).handle
        return Image(
            filled(rig, TEXTURE_2D, FORMATS["depth24_stencil8"], size), CL.MEM_READ_ONLY
        ).handle

    image, twin, memory = shared(), shared(), blank(size, 4, "f4")
    buffer, origin, region = context.buffer(memory), [0, 0, 0], padded(size, 1)
    commands = {
        "ReadImage": (image, True, origin, region, 0, 0, memory),
        "WriteImage": (image, True, origin, region, 0, 0, memory),
        "CopyImage": (image, twin, origin, origin, region),
        "CopyImageToBuffer": (image, buffer, origin, region, 0),
        "CopyBufferToImage": (buffer, image, 0, origin, region),
        "FillImage": (image, memory, origin, region),
        "MapImage": (image, True, CL.MAP_READ, origin, region, [0], [0]),
    }
    with acquired(context, image, twin):
        for name, arguments in commands.items():
            with rig.subcase(f"clEnqueue{name}"):
                function = getattr(rig.raw, f"clEnqueue{name}")
                expect_code(
                    function(context.queue, *arguments, 0, None, None), CL.INVALID_OPERATION
                )
