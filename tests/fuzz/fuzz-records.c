/* outfit's own files, and the small languages of its command line. */
#include "base/glob.h"
#include "fuzz.h"
#include "package/lock.h"
#include "source/semver.h"
#include "source/source.h"
#include "state/receipt.h"
#include "txn/journal.h"

/* Files are read with a NUL after them. */
static GBytes *
as_file(Slice input)
{
    return g_string_free_to_bytes(g_string_new_len(input.data, (gssize)input.size));
}

void
fuzz_lock(Slice input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = as_file(input);
    g_autoptr(Lock) lock = lock_parse(file, NULL);

    if (lock == NULL)
        return;
    g_autoptr(GBytes) written = lock_serialize(lock);
    g_autoptr(Lock) again = lock_parse(written, &error);
    g_assert_no_error(error);
    g_autoptr(GBytes) rewritten = lock_serialize(again);
    g_assert_true(g_bytes_equal(written, rewritten));
}

void
fuzz_receipt(Slice input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = as_file(input);
    g_autoptr(Receipt) receipt = receipt_parse(file, SCOPE_PROJECT, "input", NULL);

    if (receipt == NULL)
        return;
    const GPtrArray *blocks = receipt_blocks(receipt);
    for (guint i = 0; i < blocks->len; i++) {
        const GPtrArray *claims = receipt_claims(receipt, blocks->pdata[i]);
        for (guint j = 0; j < claims->len; j++)
            g_assert_false(g_path_is_absolute(((const Claim *)claims->pdata[j])->path));
    }
    receipt_footprints(receipt);

    g_autoptr(Receipt) again =
        receipt_parse(receipt_text(receipt), SCOPE_PROJECT, "output", &error);
    g_assert_no_error(error);
    g_assert_true(g_bytes_equal(receipt_text(receipt), receipt_text(again)));
}

void
fuzz_journal(Slice input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Journal) journal = journal_parse(input, "input", NULL);

    if (journal == NULL)
        return;
    g_autoptr(GString) written = journal_serialize(journal);
    g_autoptr(Journal) again = journal_parse((Slice){written->str, written->len}, "output", &error);
    g_assert_no_error(error);
    g_assert_cmpuint(again->steps->len, ==, journal->steps->len);
}

void
fuzz_source(Slice input)
{
    g_autofree char *spec = slice_dup(input);
    g_autoptr(Source) source = source_parse(spec, NULL);

    if (source == NULL)
        return;
    g_assert_true(source_check(source, NULL));
    g_assert_true(source->ref == NULL || source->ref[0] != '-');
    g_free(source_describe(source));
}

/* The lines of the input are a range and two versions. */
void
fuzz_range(Slice input)
{
    g_autofree char *range = take_line(&input);
    g_autofree char *a = take_line(&input);
    g_autofree char *b = take_line(&input);
    const char *tagged = semver_of_tag(b);

    g_assert_true(tagged == NULL || semver_is_version(tagged));
    if (semver_satisfies(a, range, false))
        g_assert_true(semver_is_version(a) && semver_is_range(range));
    if (semver_is_version(a) && semver_is_version(b))
        g_assert_true((semver_compare(a, b) < 0) == (semver_compare(b, a) > 0));
}

/* The lines of the input are a pattern and a path. */
void
fuzz_glob(Slice input)
{
    g_autofree char *pattern = take_line(&input);
    g_autofree char *path = take_line(&input);
    g_autoptr(GPtrArray) parts = glob_split(pattern);
    g_autoptr(GPtrArray) expansions = glob_expand_braces(pattern);

    glob_match(pattern, path);
    g_assert_false(strings_contain(parts, ""));
    g_assert_cmpuint(expansions->len, >, 0);
}
