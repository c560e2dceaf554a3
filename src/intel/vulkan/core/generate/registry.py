"""Fills a template with the part of vk.xml that the driver implements.

Usage: registry.py VK_XML TEMPLATE OUTPUT
"""
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, parse

from mako.template import Template

from extensions import CORE_VERSIONS, LATER, NOT_PROMOTED, PROMOTED_BUT_LACKING, REFUSED

LEVELS = {"VkInstance": "INSTANCE", "VkPhysicalDevice": "PHYSICAL_DEVICE", "VkDevice": "DEVICE",
          "VkQueue": "DEVICE", "VkCommandBuffer": "DEVICE"}


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: list[str]
    level: str


@dataclass(frozen=True)
class Entry:
    """One way for a name to be available: in a version, with all of some extensions."""
    name: str
    function: Function
    minor_version: int
    extensions: tuple[str, ...]


@dataclass(frozen=True)
class Member:
    name: str
    flat_name: str
    declaration: str


@dataclass(frozen=True)
class Struct:
    name: str
    structure_type: str
    members: list[Member]


def text(element: Element | None, without: str = "comment") -> str:
    assert element is not None
    parts = [element.text or ""]
    for child in element:
        parts += [text(child) if child.tag != without else "", child.tail or ""]
    return " ".join(" ".join(parts).split())


def short_name(extension: Element) -> str:
    return extension.attrib["name"].removeprefix("VK_")


def is_implemented(extension: Element) -> bool:
    if extension.get("promotedto") in CORE_VERSIONS:
        return short_name(extension) not in PROMOTED_BUT_LACKING
    return short_name(extension) in NOT_PROMOTED


def flat_name(struct: str, member: str) -> str:
    """Structures that were promoted share their members' names, but for these."""
    if struct == "VkPhysicalDeviceSubgroupProperties" and member != "subgroupSize":
        return "subgroup" + member[0].upper() + member[1:]
    return member


def add_later_extensions(root: Element) -> list[str]:
    """Describes them as vk.xml would, and returns the structures that the headers lack."""
    structs = []
    for name, (structure_type, feature) in LATER.items():
        if root.find(f"extensions/extension[@name='VK_{name}']") is not None:
            continue
        struct = f"tvk_{name}_features"
        structs.append(struct)
        root.findall("types")[0].append(fromstring(f"""
            <type name="{struct}" structextends="VkPhysicalDeviceFeatures2">
              <member values="{structure_type}"><name>sType</name></member>
              <member><type>VkBool32</type> <name>{feature}</name></member>
            </type>"""))
        root.findall("extensions")[0].append(fromstring(f"""
            <extension name="VK_{name}" type="device">
              <require><enum name="_SPEC_VERSION" value="1"/><type name="{struct}"/></require>
            </extension>"""))
    return structs


class Registry:
    def __init__(self, path: str) -> None:
        root = parse(path).getroot()
        self.later_structs = add_later_extensions(root)
        self.versions = [each for each in root.findall("feature")
                         if each.get("name") in CORE_VERSIONS]
        self.extensions = sorted(filter(is_implemented, root.findall("extensions/extension")),
                                 key=short_name)
        self.commands = {each.get("name") or text(each.find("proto/name")): each
                         for each in root.findall("commands/command")}
        self.types = {each.get("name"): each for each in root.findall("types/type")}
        assert set(NOT_PROMOTED) <= set(map(short_name, self.extensions))

    def requirements(self) -> Iterator[tuple[Element, int, tuple[str, ...]]]:
        """Each <require> that applies, with the minor version and extensions that it needs."""
        implemented = set(map(short_name, self.extensions))
        for minor, version in enumerate(self.versions):
            for block in version.findall("require"):
                yield block, minor, ()
        for extension in self.extensions:
            for block in extension.findall("require"):
                minor = CORE_VERSIONS.index(block.get("feature", CORE_VERSIONS[0]))
                for others in block.get("extension", "").split(","):
                    needed = (short_name(extension), *re.findall(r"VK_(\w+)", others))
                    if implemented.issuperset(needed):
                        yield block, minor, needed

    def function(self, name: str) -> Function:
        command = self.commands[name]
        if name in REFUSED:
            return Function("tvk_refuse_command", "void", ["VkCommandBuffer"], "DEVICE")
        if "alias" in command.attrib:
            return self.function(command.attrib["alias"])
        return Function("tvk_" + name.removeprefix("vk"), text(command.find("proto/type")),
                        [text(each, without="name") for each in command.findall("param")],
                        LEVELS.get(text(command.find("param/type")), "GLOBAL"))

    def entries(self) -> list[Entry]:
        found = [Entry(each.attrib["name"], self.function(each.attrib["name"]), minor, needed)
                 for block, minor, needed in self.requirements()
                 for each in block.findall("command")]
        return sorted(found, key=lambda entry: entry.name)

    def struct(self, name: str) -> Struct:
        members, structure_type = [], ""
        for each in self.types[name].findall("member"):
            member = text(each.find("name"))
            if member == "sType":
                structure_type = each.attrib["values"]
            elif member != "pNext":
                flat = flat_name(name, member)
                members.append(Member(member, flat, text(each).replace(member, flat)))
        return Struct(name, structure_type, members)

    def structs_of(self, block: Element, head: str) -> list[str]:
        """The structures of a <require> that extend `head`."""
        names = []
        for each in block.findall("type"):
            listed = self.types.get(each.get("name"), each)
            name = listed.get("alias", each.attrib["name"])
            if head in self.types.get(name, each).get("structextends", "").split(","):
                names.append(name)
        return names

    def chained(self, head: str) -> list[Struct]:
        names = {name for block, _, _ in self.requirements()
                 for name in self.structs_of(block, head)}
        return [self.struct(name) for name in sorted(names)]

    def features_of(self, extension: Element) -> list[str]:
        return [member.flat_name for block in extension.findall("require")
                for name in self.structs_of(block, "VkPhysicalDeviceFeatures2")
                for member in self.struct(name).members]


def flatten(structs: list[Struct]) -> list[Member]:
    members = [member for struct in structs for member in struct.members]
    return list({member.flat_name: member for member in members}.values())


def spec_version(extension: Element) -> str:
    return next(each.attrib["value"] for each in extension.findall("require/enum")
                if each.attrib["name"].endswith("_SPEC_VERSION") and "value" in each.attrib)


def main(xml: str, template: str, output: str) -> None:
    registry = Registry(xml)
    entries = registry.entries()
    rendered = Template(Path(template).read_text(), strict_undefined=True).render(
        registry=registry, entries=entries,
        functions={entry.function.name: entry.function for entry in entries}.values(),
        features=registry.chained("VkPhysicalDeviceFeatures2"),
        properties=registry.chained("VkPhysicalDeviceProperties2"),
        flatten=flatten, short_name=short_name, spec_version=spec_version)
    Path(output).write_text(f"/* Generated from {Path(template).name}. */\n{rendered}")


if __name__ == "__main__":
    main(*sys.argv[1:])
