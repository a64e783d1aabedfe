library_sources += files(
  'bases.c',
  'claim.c',
  'found.c',
  'inspect.c',
  'ledger.c',
  'place.c',
  'receipt.c',
  'settle.c',
  'signals.c',
  'watch.c',
)
