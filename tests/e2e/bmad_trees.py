"""Small BMAD source trees of each generation, with text of our own."""

import hashlib

CORE = """\
code: core
user_name:
  prompt: Your name?
  scope: user
  default: Friend
  result: "{value}"
output_folder:
  prompt: Where to?
  default: out
  result: "{project-root}/{value}"
"""

BMM = """\
code: bmm
default_selected: true
project_name:
  prompt: The project?
  default: "{directory_name}"
  result: "{value}"
level:
  prompt: [How good, are you?]
  default: fair
  result: "{value}"
  single-select: [{value: fair, label: Fair}, {value: great, label: Great}]
plans:
  prompt: Plans?
  default: "{output_folder}/plans"
  result: "{project-root}/{value}"
strict:
  prompt: Strict?
  default: false
  result: "{value}"
engines:
  prompt: Engines?
  default: [steam]
  result: "{value}"
  multi-select: [{value: steam}, {value: wind}]
directories: ["{plans}"]
"""

HELP = """\
module,phase,name,sequence,workflow-file,command,agent,description
bmm,2,Later,20,_bmad/bmm/workflows/plan/workflow.md,bmad-bmm-make-plan,pm,"Plans, well"
bmm,2,Sooner,3,_bmad/bmm/workflows/fix/workflow.yaml,bmad-bmm-correct-course,nobody,Steers
"""

COMPONENTS = {
    "activation-steps.txt": '<step n="3">Read _bmad/{{module}}/config.yaml</step>\n'
    '{AGENT_SPECIFIC_STEPS}\n<step n="{MENU_STEP}">Menu</step>\n<step n="{HALT_STEP}">Halt</step>',
    "menu-handlers.txt": "<handlers>\n<extract>{LIST}</extract>\n{DYNAMIC_HANDLERS}\n</handlers>\n",
    "handler-workflow.txt": "<handler>for workflows</handler>",
    "handler-action.txt": "<handler>for actions</handler>",
    "activation-rules.txt": "<rules>Be kind</rules>",
    "agent.customize.template.yaml": 'agent:\n  metadata:\n    name: ""\nmenu: []\n',
}


def agent(name, title, more=""):
    return f"""\
agent:
  metadata: {{id: {name}.md, name: {name.title()}, title: "{title}", icon: X}}
  persona:
    role: Plans <big> & small
    principles: [Be brief., Be right.]
  critical_actions: [Wash your hands, Dry them]
  prompts: [{{id: hello, content: Say <b>hello</b>}}]
  menu:
    - trigger: CC
      workflow: "{{project-root}}/_bmad/bmm/workflows/fix/workflow.yaml"
      description: Steer
{more}"""


def front(name, description, more=""):
    return f"---\nname: {name}\ndescription: '{description}'\n{more}---\nOne\n\nTwo\n\nThree\n"


def method(version="6.0.4", bmm="src/bmm"):
    """Core and bmm hold the artifact of each name vector. `extra` is not a default module."""
    return {
        "package.json": {"name": "bmad-method", "version": version},
        "src/core/module.yaml": CORE,
        "src/core/agents/dev.agent.yaml": agent("dev", "Developer"),
        "src/core/tasks/workflow.xml": '<task name="Engine" internal="true"></task>\n',
        "src/core/tools/code-review.xml": '<tool name="Review"\n  standalone="true">\n'
        "<objective>Looks &amp; tells</objective></tool>\n",
        "src/core/_module-installer/installer.js": "process.exit(1)\n",
        f"{bmm}/module.yaml": BMM,
        f"{bmm}/module-help.csv": HELP,
        f"{bmm}/agents/README.md": "An <agent> is a persona.\n",
        f"{bmm}/agents/pm/pm.agent.yaml": agent("pm", "Lead: of products"),
        f"{bmm}/agents/pm/pm-sidecar/notes.md": "Nothing yet.\n",
        f"{bmm}/workflows/fix/workflow.yaml": "name: correct-course\ndescription: Steers\n",
        f"{bmm}/workflows/plan/workflow.md": front("make-plan", 'Plans: "well"'),
        f"{bmm}/workflows/plan/workflow-edit.md": front("edit-plan", "Edits"),
        f"{bmm}/workflows/blank/workflow.md": front("'{name}'", "A template"),
        f"{bmm}/tasks/help.md": front("bmad-help", "Helps", "standalone: true\n"),
        f"{bmm}/tasks/quiet.xml": '<task name="Quiet" description="Says nothing"></task>\n',
        f"{bmm}/../extra/module.yaml": "code: extra\n",
        f"{bmm}/../extra/workflows/x/workflow.md": front("more", "More"),
        **{f"src/utility/agent-components/{name}": text for name, text in COMPONENTS.items()},
    }


def alpha():
    return method("6.0.0-alpha.22", "src/modules/bmm")


def skills():
    return {
        "package.json": {"name": "bmad-method", "version": "6.12.0"},
        "removals.txt": "# Withdrawn\nbmad-init\n",
        "src/scripts/render_skill.py": "print('rendered')\n",
        "src/scripts/tests/test_it.py": "pass\n",
        "src/core-skills/module.yaml": CORE,
        "src/core-skills/module-help.csv": "module,skill,phase\nCore,bmad-help,any\n",
        "src/core-skills/bmad-help/SKILL.md": front("bmad-help", "Helps"),
        "src/bmm-skills/module.yaml": BMM + "agents: [{code: bmad-agent-pm, name: Pat}]\n",
        "src/bmm-skills/agents/bmad-agent-pm/SKILL.md": front("bmad-agent-pm", "Leads"),
        "src/bmm-skills/agents/bmad-agent-pm/customize.toml": '[agent]\nname = "Pat"\n',
        "src/bmm-skills/ship/bmad-build/SKILL.md": front("bmad-build", "Builds"),
        "src/bmm-skills/ship/bmad-build/run.sh": "#!/bin/sh\n",
        "src/bmm-skills/ship/bmad-build/__pycache__/x.pyc": b"\0",
        "src/bmm-skills/old/bmad-old/SKILL.md": front(
            "bmad-old", "Forwards", "metadata:\n  lifecycle: shim\n"
        ),
    }


def installed(files):
    """A _bmad/ that lists `files` as BMAD's own installer does."""
    rows = "".join(
        f'"md","x","bmm","{path}","{hashlib.sha256(text.encode()).hexdigest()}"\n'
        for path, text in files.items()
    )
    return {
        "_bmad/_config/manifest.yaml": "installation: {version: 6.0.1}\nmodules: [{name: core}]\n",
        "_bmad/_config/files-manifest.csv": "type,name,module,path,hash\n" + rows,
        **{f"_bmad/{path}": text for path, text in files.items()},
    }


# Preloaded, it refuses names as FAT and SMB do.
NO_COLONS = r"""
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
long syscall(long, ...);

static int open_plain(const char *path, int flags, va_list more)
{
    errno = EINVAL;
    return strchr(path, ':') ? -1 : (int)syscall(SYS_openat, -100, path, flags, va_arg(more, int));
}

#define WRAP(name) int name(const char *path, int flags, ...) \
    { va_list more; va_start(more, flags); return open_plain(path, flags, more); }
WRAP(open)
WRAP(open64)
"""
