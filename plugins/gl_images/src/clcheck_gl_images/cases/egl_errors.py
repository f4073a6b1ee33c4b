"""Every error code of cl_khr_egl_image that can be provoked."""

from clcheck import CL, GL, Case, Family, Handle, Rig
from clcheck.kit.errors import CallTable, Fixtures, Mistake, WarnOnly, fixture, foreign
from clcheck_gl_images.egl_images import FLAGS_REFUSED, READ, SHARES_EGL_IMAGES, EGLImage, Source
from clcheck_gl_images.formats import FORMATS
from clcheck_gl_images.surfaces import filled
from clcheck_gl_images.targets import TEXTURE_2D

family = Family("gl_images.egl.errors", SHARES_EGL_IMAGES, section="API#cl_khr_egl_image")

_VALUE, _OBJECT = CL.INVALID_VALUE, CL.INVALID_EGL_OBJECT_KHR


def _new_source(rig: Rig) -> Source:
    return Source(filled(rig, TEXTURE_2D, FORMATS["rgba8"], (8, 8)))


_SOURCE = fixture(lambda fixtures: _new_source(fixtures.rig))


@fixture
def _image(fixtures: Fixtures) -> Handle:
    return EGLImage(fixtures.get(_SOURCE), READ, fixtures.cl).handle


@fixture
def _acquired(fixtures: Fixtures) -> Handle:
    call, objects = fixtures.rig.call, (fixtures.queue, 1, [fixtures.get(_image)])
    call.enqueue("clEnqueueAcquireEGLObjectsKHR", *objects)
    # No code is judged: a faulty driver may have released it by then.
    call.defer(call.raw.clFinish, fixtures.queue)
    call.defer(call.raw.clEnqueueReleaseEGLObjectsKHR, *objects, 0, None, None)
    return fixtures.get(_image)


def _destroyed(rig: Rig) -> int:
    source = _new_source(rig)
    source.destroy()
    return source.address


_table = CallTable()
_create = _table.call(
    "clCreateFromEGLImageKHR",
    context=Fixtures.context,
    display=fixture(lambda fixtures: fixtures.get(_SOURCE).display.address),
    image=fixture(lambda fixtures: fixtures.get(_SOURCE).address),
    flags=READ,
    properties=[0],
)
_create.id = "create"
_create.refuses("unknown_property", _VALUE, properties=[0x1234, 1, 0])
_create.refuses("null_display", (_VALUE, _OBJECT), display=None)  # no image is valid without one
_create.refuses("null_image", _OBJECT, image=None)
_stale = WarnOnly("EGL gives a driver no way to check a handle", may_crash=True)
_create.refuses("destroyed_image", _OBJECT, _stale, image=_destroyed)
_create.refuses("host_pointer_flag", FLAGS_REFUSED, flags=READ | CL.MEM_USE_HOST_PTR)
_create.refuses("contradictory_flags", FLAGS_REFUSED, flags=READ | CL.MEM_WRITE_ONLY)

for _verb, _valid in {"Acquire": _image, "Release": _acquired}.items():
    _call = _table.command(f"clEnqueue{_verb}EGLObjectsKHR", count=1, objects=[_valid])
    _call.id = _verb.lower()
    _call.drop("valid", "foreign_event")  # the first has other cases, and the second no code
    _call.refuses("count_without_list", _VALUE, objects=None)
    _call.refuses("list_without_count", _VALUE, count=0)
    _call.refuses("null_object", CL.INVALID_MEM_OBJECT, objects=[None])
    _call.refuses("foreign_object", CL.INVALID_MEM_OBJECT, objects=[foreign(_valid)])
    _call.refuses("plain_image", _OBJECT, objects=[Fixtures.image])
    _call.refuses("plain_image_second", _OBJECT, count=2, objects=[_valid, Fixtures.image])


def _check(rig: Rig, mistake: Mistake) -> None:
    EGLImage(_new_source(rig), READ)  # or the case skips, since even RGBA8 may be refused
    mistake.check(Fixtures(rig), before=GL.glFinish)


family.cases(lambda: _table.cases(Case, _check))
