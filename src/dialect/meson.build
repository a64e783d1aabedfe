library_sources += files(
  'item.c',
  'prose-agent.c',
  'prose-command.c',
  'prose-fields.c',
  'prose-rule.c',
  'prose-skill.c',
  'prose-tools.c',
  'prose-universal.c',
  'prose.c',
)
