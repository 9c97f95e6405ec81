"""Every sentence of evidence, in English and Chinese.

They go into comments, so their arguments are validated versions, hashes and numbers, never a report's own text.
"""

from collections.abc import Sequence
from typing import Literal, Self

from index.code.facts import Stretch


class Evidence(str):
    """An English sentence or phrase, with its Chinese rendering as `zh`."""

    zh: str

    def __new__(cls, english: str, chinese: str = "") -> Self:
        sentence = super().__new__(cls, english)
        sentence.zh = chinese or english
        return sentence


def _say(english: str, chinese: str, **values: str | int) -> Evidence:
    sentence = english.format(**values)
    in_chinese = {name: getattr(value, "zh", value) for name, value in values.items()}
    return Evidence(sentence, chinese.format(**in_chinese))


# Names for code


def commit(sha: str) -> str:
    return f"`{sha[:9]}`"


def code(releases: Sequence[str], stretch: Stretch | None = None) -> Evidence:
    """Releases where there are any, and otherwise commits."""
    if len(releases) > 3:
        values = {"count": str(len(releases)), "first": releases[0], "last": releases[-1]}
        return _say("{count} releases from {first} to {last}", "{first} 至 {last} 的 {count} 个版本", **values)
    if releases or stretch is None:
        listed = " and ".join(filter(None, [", ".join(releases[:-1]), *releases[-1:]]))
        return Evidence(listed, "、".join(releases))
    first, last = map(commit, stretch)
    if first == last:
        return _say("commit {first}", "提交 {first}", first=first)
    return _say("commits {first} to {last}", "提交 {first} 至 {last}", first=first, last=last)


# The stated version


def not_a_version() -> Evidence:
    return Evidence("That is neither a version nor a commit.", "这既不是版本号，也不是提交。")


def stated_release(version: str) -> Evidence:
    return _say("The stated version is {version}.", "所述版本为 {version}。", version=version)


def stated_commit(version: str, sha: str) -> Evidence:
    return _say(
        "{version} was built from commit {sha}.", "{version} 构建自提交 {sha}。", version=version, sha=commit(sha)
    )


def misnamed(version: str, release: str) -> Evidence:
    english = "{version} may be how release {release} names itself."
    return _say(english, "{version} 可能是 {release} 版本自报的版本号。", version=version, release=release)


def stated_span(version: str, count: int) -> Evidence:
    english = "{version} names no commit, and {count} commits call themselves that."
    return _say(english, "{version} 未注明提交，共有 {count} 个提交使用该版本号。", version=version, count=count)


def unknown_version(version: str) -> Evidence:
    return _say("No tag or wheel is known for {version}.", "找不到 {version} 对应的标签或 wheel。", version=version)


def unknown_commit(sha: str) -> Evidence:
    return _say("Commit {sha} is not in this repository.", "本仓库中没有提交 {sha}。", sha=commit(sha))


# The traceback


def frames_fit(matched: int, checked: int, where: str) -> Evidence:
    if checked == 1:
        english, chinese = "The one frame in the package fits {where}.", "包内唯一的栈帧与 {where} 的代码吻合。"
    elif matched == checked == 2:
        english, chinese = "Both frames in the package fit {where}.", "包内的 2 个栈帧均与 {where} 的代码吻合。"
    elif matched == checked:
        english, chinese = (
            "All {checked} frames in the package fit {where}.",
            "包内全部 {checked} 个栈帧与 {where} 的代码吻合。",
        )
    else:
        english = "{matched} of the {checked} frames in the package fit {where}."
        chinese = "包内 {checked} 个栈帧中有 {matched} 个与 {where} 的代码吻合。"
    return _say(english, chinese, matched=matched, checked=checked, where=where)


def frames_differ(count: int, version: str, module: str, line: int) -> Evidence:
    if count == 1:
        english = "The frame at line {line} of `{module}` does not fit {version}."
    else:
        english = "{count} frames do not fit {version}, such as line {line} of `{module}`."
    chinese = "{version} 中 `{module}` 的第 {line} 行与报错不符，共有 {count} 个栈帧对不上。"
    return _say(english, chinese, count=count, version=version, module=module.replace("`", ""), line=line)


def frames_fit_nothing(matched: int, checked: int) -> Evidence:
    english = (
        "No known code fits more than {matched} of the {checked} frames in the package: "
        "this is a fork, a patched copy or code that is not published."
    )
    chinese = "包内 {checked} 个栈帧中，已知代码最多只吻合 {matched} 个：可能是 fork、被修改过的副本或未发布的代码。"
    return _say(english, chinese, matched=matched, checked=checked)


def started_before_upgrade(running: str, on_disk: str) -> Evidence:
    english = (
        "The line numbers and functions fit {running}, but the source text beside them is from {on_disk}: "
        "the process was started before the files changed."
    )
    chinese = "行号和函数与 {running} 吻合，而旁边的源码来自 {on_disk}：进程在文件更新之前就已启动。"
    return _say(english, chinese, running=running, on_disk=on_disk)


def wheels_unread(versions: Sequence[str]) -> Evidence:
    return _say("The wheel could not be read for {which}.", "无法读取 {which} 的 wheel。", which=code(versions))


def wheels_uncompared() -> Evidence:
    return Evidence("More wheels may fit than were compared.", "可能还有未比对的 wheel 与之吻合。")


def wheels_unlisted() -> Evidence:
    return Evidence("The published wheels could not be listed.", "无法获取已发布的 wheel 列表。")


# Presence the fix


def no_history() -> Evidence:
    return Evidence("There is no git history in which to look for the fix.", "没有可用于查找该修复的 git 历史。")


def no_fix_named() -> Evidence:
    return Evidence("No pull request, commit or version is named as the fix.", "没有指明修复所在的 PR、提交或版本。")


def unknown_pull(number: int) -> Evidence:
    english = "No commit in this repository says that it merged #{number}."
    return _say(english, "本仓库中没有合并 #{number} 的提交。", number=number)


def shallow_clone() -> Evidence:
    english = "The clone is shallow, so part of the history is missing (`git fetch --unshallow` gets it)."
    return Evidence(english, "这是浅克隆，缺少部分历史（可用 `git fetch --unshallow` 补全）。")


def fix_name(sha: str, pull: int | None) -> Evidence:
    return Evidence(f"#{pull} ({commit(sha)})", f"#{pull}（{commit(sha)}）") if pull else Evidence(commit(sha))


# Whether a build has the fix

Reason = Literal[
    "ancestor", "trailer", "number", "patch", "lines", "wheel-has", "wheel-matches",
    "absent", "reverted", "undone", "wheel-lacks",
    "removed", "partial", "altered", "reworked", "already", "wheel-unclear",
]  # fmt: skip

_REASONS: dict[Reason, tuple[str, str]] = {
    "ancestor": ("{build} has {fix} in its history.", "{build} 的历史中包含 {fix}。"),
    "absent": ("{build} has neither {fix} nor a backport of it.", "{build} 既不包含 {fix}，也没有它的回移植。"),
    "trailer": ("{build} has {fix} as the cherry-pick {by}.", "{build} 通过 cherry-pick 提交 {by} 包含了 {fix}。"),
    "number": ("{build} has {fix} as the backport {by}.", "{build} 通过回移植提交 {by} 包含了 {fix}。"),
    "patch": ("{build} has {by}, the same patch as {fix}.", "{build} 包含 {by}，其补丁与 {fix} 相同。"),
    "lines": ("{build} has the lines of {fix}, brought by {by}.", "{build} 包含 {fix} 的代码，由 {by} 引入。"),
    "reverted": ("{fix} was reverted by {by}, which {build} has.", "{fix} 已被 {by} 回退，而 {build} 包含该回退。"),
    "undone": (
        "{build} has {by}, which put back the code from before {fix}.",
        "{build} 包含 {by}，它恢复了 {fix} 之前的代码。",
    ),
    "removed": (
        "{build} has {by}, which removed the lines of {fix} and may or may not replace them.",
        "{build} 包含 {by}，它删除了 {fix} 的代码，无法确定是否另有替代。",
    ),
    "partial": (
        "Since {by}, {build} has only some of the lines of {fix}.",
        "自 {by} 起，{build} 只包含 {fix} 的部分代码。",
    ),
    "altered": (
        "{build} has {by}, which may be {fix} in part or in another form.",
        "{build} 包含 {by}，它可能是 {fix} 的一部分或另一种写法。",
    ),
    "reworked": (
        "{fix} was reverted, and {build} has {by}, which may bring it back in another form.",
        "{fix} 曾被回退，而 {build} 包含 {by}，它可能以另一种写法恢复了该修复。",
    ),
    "already": (
        "{build} has the lines of {fix} but not its commit, and may be older than the bug.",
        "{build} 包含 {fix} 的代码但不包含该提交，可能早于该问题出现的时间。",
    ),
    "wheel-has": ("The wheel of {build} has the lines of {fix}.", "{build} 的 wheel 包含 {fix} 的代码。"),
    "wheel-matches": (
        "The wheel of {build} has the files of {fix} as they are in {by}, which has it.",
        "{build} 的 wheel 中，{fix} 涉及的文件与包含该修复的 {by} 一致。",
    ),
    "wheel-lacks": ("The wheel of {build} has the code from before {fix}.", "{build} 的 wheel 仍是 {fix} 之前的代码。"),
    "wheel-unclear": (
        "The wheel of {build} does not show whether it has {fix}.",
        "无法从 {build} 的 wheel 判断它是否包含 {fix}。",
    ),
}


def finding(reason: Reason, build: str, fix: str, by: str | None) -> Evidence:
    return _say(*_REASONS[reason], build=build, fix=fix, by=commit(by) if by else "")


def all_agree(count: int) -> Evidence:
    english = "The same holds for all {count} releases and commits that this build can be."
    return _say(english, "该构建可能对应的全部 {count} 个版本和提交均是如此。", count=count)


def candidates_disagree() -> Evidence:
    return Evidence("This build can be code with the fix or without it.", "该构建可能包含该修复，也可能不包含。")


def build_unknown() -> Evidence:
    return Evidence("The code of this build cannot be told.", "无法确定该构建对应的代码。")


def thread_says(version: str) -> Evidence:
    english = "The thread says that {version} has the fix; this was not checked against code."
    return _say(english, "据讨论所述，{version} 包含该修复；未对照代码核实。", version=version)


def compared(build: str, version: str, is_earlier: bool) -> Evidence:
    if is_earlier:
        return _say("{build} came before {version}.", "{build} 早于 {version}。", build=build, version=version)
    return _say("{build} did not come before {version}.", "{build} 不早于 {version}。", build=build, version=version)


def not_comparable(build: str, version: str) -> Evidence:
    english = "Names alone do not show whether {build} has all that {version} has."
    return _say(english, "仅凭名称无法判断 {build} 是否包含 {version} 的全部改动。", build=build, version=version)
