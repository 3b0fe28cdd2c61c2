"""Made-up Kanzi dumps, laid out as Boost's write_json does it."""

import itertools
import json
import re

from harness import Case

MAIN = "Resource manager main thread"
LOADER = "Resource manager loader thread "
FIGURES = "load_ns", "wait_ns", "deploy_self_ns", "deploy_total_ns", "ready_ns"

_ids = itertools.count(2**63 + 8, 8)


def _own_below(children):
    return sum(int(child.get("ResourceLoadingDuration", child.get("DeploymentDuration", 0)))
               + int(child["DependenciesDuration"]) for child in children)


def _scalars(fields):
    return {key: str(value).lower() if isinstance(value, bool) else str(value)
            for key, value in sorted(fields.items())}


def context(name, start, end, *children, **fields):
    made = _scalars({"ContextID": next(_ids), "ContextName": name, "TimeStamp": start,
                     "Duration": end - start, "DependenciesDuration": _own_below(children),
                     **fields})
    return {**made, "DependencyContexts": list(children)} if children else made


def loop(number, start, end, *children):
    return context("MainLoop", start, end, *children, MainLoopCounter=number)


def acquire(url, start, end, *children, asynchronously=False):
    return context("ResourceAcquire", start, end, *children, ResourceUrl=url,
                   AcquireAsynchronously=asynchronously)


def load(resource, start, end, own, *children):
    number, kind, url = resource
    return context("ResourceLoading", start, end, *children, LoadedResourceID=number,
                   LoadedResourceType=kind, LoadedResourceUrl=url, ResourceLoadingDuration=own)


def deploy(resource, start, end, own, *children):
    number, kind, url = resource
    return context("ResourceDeployment", start, end, *children, DeployedResourceID=number,
                   DeployedResourceType=kind, DeployedResourceUrl=url, DeploymentDuration=own)


def sample(resource, request=None, loading=None, deployment=None, success=True, **fields):
    number, kind, url = resource
    if loading:
        fields.setdefault("LoadingDuration", loading["ResourceLoadingDuration"])
    if deployment:
        fields.setdefault("DeploymentDuration", _own_below([deployment]))
    steps = {"AcquireContext": request, "LoadingContext": loading, "DeploymentContext": deployment}
    return {**_scalars({"ResourceID": number, "ResourceType": kind, "ResourceUrl": url,
                        "Success": success, **fields}),
            **{key: step for key, step in steps.items() if step is not None}}


def dump(threads, samples=()):
    return {"ThreadContexts": {name: contexts or "" for name, contexts in threads.items()},
            "ResourceProfilingDataSamples": list(samples) or ""}


def text_of(tree):
    return json.dumps(tree, indent=4, ensure_ascii=False) + "\n"


def relaunched(text):
    """Another launch, with the same ids and everything a nanosecond later."""
    return re.sub(r'(?<="TimeStamp": ")\d+', lambda time: str(int(time[0]) + 1), text)


def walk(contexts):
    for each in contexts or []:
        yield each
        yield from walk(each.get("DependencyContexts"))


def scene():
    """Iteration 3 asks for a car and a sky, and deploys the car, which needs paint, which needs a
    base coat. Iteration 4 stalls for the sky and fails to load a font. Iteration 9 loads the paint
    again, under the id that it had before."""
    car, sky = (8, "Mesh", "kzb://a/Mesh Data/Caré"), (16, "Texture", "kzb://a/Sky")
    paint, base = (24, "Material", "kzb://a/Paint"), (32, "Material", "kzb://a/Base")
    font = 40, "Font", "kzb://a/Font"

    base_steps = load(base, 2210, 2220, 8), deploy(base, 2230, 2430, 190)
    get_base = acquire(base[2], 2200, 2450, *base_steps)
    paint_steps = load(paint, 2110, 2140, 25), deploy(paint, 2150, 2500, 70, get_base)
    get_paint = acquire(paint[2], 2100, 2510, *paint_steps)
    get_car = acquire(car[2], 1010, 1020, asynchronously=True)
    get_sky = acquire(sky[2], 1030, 1040, asynchronously=True)
    car_steps = load(car, 1050, 1550, 490), deploy(car, 2000, 2600, 150, get_paint)
    sky_steps = load(sky, 1560, 4000, 2400), deploy(sky, 4020, 4120, 95)
    font_load = load(font, 4310, 4350, 35)
    get_font = acquire(font[2], 4300, 4360, font_load)
    again_steps = load(paint, 9110, 9140, 20), deploy(paint, 9150, 9210, 50)
    get_again = acquire(paint[2], 9100, 9220, *again_steps)
    main = [
        loop(3, 1000, 3000,
             context("AcquireResourcesAsynchronously", 1005, 1045, get_car, get_sky),
             context("FinishingQueue::processTask", 1990, 2610, car_steps[1],
                     Description="Task index 0, queue size 1")),
        loop(4, 3100, 4400,
             acquire(sky[2], 3200, 4200,
                     context("WaitingLoadingQueueTaskCompletion", 3210, 4010), sky_steps[1]),
             get_font),
        loop(9, 9000, 9300, get_again),
    ]
    return dump({LOADER + "1": [car_steps[0], sky_steps[0]], MAIN: main, LOADER + "0": []}, [
        sample(car, get_car, *car_steps), sample(sky, get_sky, *sky_steps),
        sample(paint, get_paint, *paint_steps), sample(base, get_base, *base_steps),
        sample(font, get_font, font_load, success=False), sample(paint, get_again, *again_steps)])


# Worked out by hand from the above, in the order of FIGURES.
SCENE = [
    ("kzb://a/Mesh Data/Caré", 490, 450, 150, 443, 1590),
    ("kzb://a/Sky", 2400, 20, 95, 95, 3090),
    ("kzb://a/Paint", 25, 10, 70, 268, 400),
    ("kzb://a/Base", 8, 10, 190, 190, 230),
    ("kzb://a/Font", 35, None, None, None, None),
    ("kzb://a/Paint", 20, 10, 50, 50, 110),
]


def figures(report):
    return [(row["url"], *(row[key] for key in FIGURES)) for row in report["resources"]]


class DumpCase(Case):
    def save(self, content):
        """Takes a tree, text or bytes."""
        content = text_of(content) if isinstance(content, dict) else content
        self.trace = self.folder / "dump.json"
        self.trace.write_bytes(content.encode() if isinstance(content, str) else content)

    def report(self, content=None, *flags, **settings):
        if content is not None:
            self.save(content)
        return self.json_of("resources", *flags, **settings)

    def convert(self, to):
        """The result becomes self.trace."""
        output = self.folder / f"converted.{to}"
        self.flowprof("convert", self.trace, "--to", to, "-o", output)
        self.trace = output
        return output
