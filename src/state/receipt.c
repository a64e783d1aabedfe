#include "state/receipt.h"

#include "base/conflict.h"

#include <string.h>
#include <xxhash.h>

#define VERSION_WORD "outfit-receipt "
#define VERSION_LINE VERSION_WORD "1"
#define HEAD                                                                               \
    "# What outfit wrote, so that it can update, check and remove it. Commit this file.\n" \
    "# After a merge conflict here, run `outfit install`.\n" VERSION_LINE "\n"
#define OWNER_WORD "package"
#define CREATED_WORD "created"
#define EDITED_WORD "edited"
#define FOUND_WORD "found"

struct Receipt {
    Scope scope;
    GBytes *text;
    bool healed;
    GPtrArray *blocks;
    GHashTable *by_name;
    Slice footprint_lines;
    GPtrArray *footprints; /* NULL until asked for. */
    GStringChunk *lines;   /* Copies of the lines that were taken apart. */
    GPtrArray *records;    /* The structs that point into those. */
};

guint64
checksum_of(Slice text)
{
    return XXH3_64bits(text.data, text.size);
}

static void
block_free(gpointer data)
{
    Block *block = data;

    g_clear_pointer(&block->claims, g_ptr_array_unref);
    g_free(block);
}

static Receipt *
receipt_new(Scope scope)
{
    Receipt *receipt = g_new0(Receipt, 1);

    receipt->scope = scope;
    receipt->blocks = g_ptr_array_new_with_free_func(block_free);
    receipt->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    receipt->lines = g_string_chunk_new(16384);
    receipt->records = g_ptr_array_new_with_free_func(g_free);
    return receipt;
}

void
receipt_free(Receipt *receipt)
{
    if (receipt == NULL)
        return;
    g_bytes_unref(receipt->text);
    g_ptr_array_unref(receipt->blocks);
    g_hash_table_unref(receipt->by_name);
    g_clear_pointer(&receipt->footprints, g_ptr_array_unref);
    g_string_chunk_free(receipt->lines);
    g_ptr_array_unref(receipt->records);
    g_free(receipt);
}

static char *
copy_line(Receipt *receipt, Slice line)
{
    return g_string_chunk_insert_len(receipt->lines, line.data, (gssize)line.size);
}

static void *
keep_record(Receipt *receipt, const void *record, size_t size)
{
    void *copy = g_memdup2(record, size);

    g_ptr_array_add(receipt->records, copy);
    return copy;
}

/* The three readers give NULL, or a NULL name, for a line that may not be acted on. */

static Claim *
read_claim(Receipt *receipt, Slice line)
{
    Claim claim;

    if (!claim_read(copy_line(receipt, line), &claim) ||
        !path_is_claimable(receipt->scope, claim.path))
        return NULL;
    return keep_record(receipt, &claim, sizeof claim);
}

static Footprint *
read_footprint(Receipt *receipt, Slice line)
{
    const char *fields[3];

    fields_read(copy_line(receipt, line), fields, G_N_ELEMENTS(fields));
    if (fields[1] == NULL || !path_is_claimable(receipt->scope, fields[1]))
        return NULL;

    Footprint footprint = {fields[1], g_strcmp0(fields[0], CREATED_WORD) == 0, fields[2],
                           g_strcmp0(fields[0], FOUND_WORD) == 0};
    return keep_record(receipt, &footprint, sizeof footprint);
}

static Owner
read_owner(Receipt *receipt, Slice line)
{
    const char *fields[5];

    fields_read(copy_line(receipt, line), fields, G_N_ELEMENTS(fields));
    return (Owner){fields[1], fields[2] == NULL ? "" : fields[2], fields[3], fields[4]};
}

static Block *
add_block(Receipt *receipt, const Owner *owner)
{
    Block *block = g_new0(Block, 1);

    block->owner = *owner;
    g_ptr_array_add(receipt->blocks, block);
    g_hash_table_insert(receipt->by_name, (char *)owner->name, block);
    return block;
}

/* Moves the lines up to the next blank one into `paragraph`. */
static bool
next_paragraph(Slice *rest, Slice *paragraph)
{
    Slice lines = *rest;
    size_t size = 0;

    for (Slice line; slice_next_line(&lines, &line) && line.size > 0;)
        size = rest->size - lines.size;
    *paragraph = (Slice){rest->data, size};
    *rest = lines;
    return size > 0;
}

Receipt *
receipt_index(GBytes *text, Scope scope)
{
    Receipt *receipt = receipt_new(scope);
    Slice rest = slice_of_bytes(text);

    receipt->text = g_bytes_ref(text);
    for (Slice paragraph; next_paragraph(&rest, &paragraph);) {
        if (slice_has_prefix(paragraph, OWNER_WORD "\t")) {
            Slice lines = paragraph;
            Slice line;

            slice_next_line(&lines, &line);
            Owner owner = read_owner(receipt, line);
            Block *block = add_block(receipt, &owner);
            block->text = paragraph;
            block->checksum = checksum_of(paragraph);
        } else if (!slice_has_prefix(paragraph, "#")) {
            receipt->footprint_lines = paragraph;
        }
    }
    return receipt;
}

GBytes *
receipt_text(const Receipt *receipt)
{
    return receipt->text;
}

bool
receipt_was_healed(const Receipt *receipt)
{
    return receipt->healed;
}

const GPtrArray *
receipt_blocks(const Receipt *receipt)
{
    return receipt->blocks;
}

Block *
receipt_find(const Receipt *receipt, const char *owner)
{
    return g_hash_table_lookup(receipt->by_name, owner);
}

Slice
block_claim_lines(const Block *block)
{
    Slice lines = block->text;
    Slice first;

    slice_next_line(&lines, &first);
    return lines;
}

void
receipt_select(Receipt *receipt, const Block *block, PathFilter wanted, void *data,
               GPtrArray *claims)
{
    Slice lines = block_claim_lines(block);

    for (Slice line; slice_next_line(&lines, &line);) {
        bool is_wanted = wanted == NULL || wanted(field_at(line, FIELD_PATH), data);
        Claim *claim = is_wanted ? read_claim(receipt, line) : NULL;

        if (claim != NULL)
            g_ptr_array_add(claims, claim);
    }
}

bool
path_is_within(Slice path, void *folder)
{
    size_t size = strlen(folder);

    return slice_has_prefix(path, folder) &&
           (size == 0 || path.size == size || path.data[size] == '/');
}

const GPtrArray *
receipt_claims(Receipt *receipt, Block *block)
{
    if (block->claims == NULL) {
        block->claims = g_ptr_array_new();
        receipt_select(receipt, block, NULL, NULL, block->claims);
    }
    return block->claims;
}

const GPtrArray *
receipt_footprints(Receipt *receipt)
{
    if (receipt->footprints != NULL)
        return receipt->footprints;
    receipt->footprints = g_ptr_array_new();
    for (Slice line; slice_next_line(&receipt->footprint_lines, &line);) {
        Footprint *footprint = read_footprint(receipt, line);

        if (footprint != NULL)
            g_ptr_array_add(receipt->footprints, footprint);
    }
    return receipt->footprints;
}

static int
compare_footprints(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Footprint *const *)a)->path, (*(Footprint *const *)b)->path);
}

static int
compare_blocks(gconstpointer a, gconstpointer b)
{
    return strcmp((*(Block *const *)a)->owner.name, (*(Block *const *)b)->owner.name);
}

GString *
receipt_write_head(gsize expected_size)
{
    return g_string_append(g_string_sized_new(expected_size + sizeof HEAD), HEAD);
}

void
block_write(const Owner *owner, GPtrArray *claims, GString *out)
{
    const char *fields[] = {OWNER_WORD, owner->name, owner->platforms, owner->recipe,
                            owner->tokens};

    g_string_append_c(out, '\n');
    fields_write(fields, G_N_ELEMENTS(fields), out);
    claims_sort(claims);
    for (guint i = 0; i < claims->len; i++) {
        if (i == 0 || claim_compare(claims->pdata[i - 1], claims->pdata[i]) != 0)
            claim_write(claims->pdata[i], out);
    }
}

void
block_copy(const Block *block, GString *out)
{
    g_string_append_c(out, '\n');
    string_append_slice(out, block->text);
}

GBytes *
receipt_write_end(GString *text, GPtrArray *footprints)
{
    if (footprints->len > 0)
        g_string_append_c(text, '\n');
    g_ptr_array_sort(footprints, compare_footprints);
    for (guint i = 0; i < footprints->len; i++) {
        const Footprint *footprint = footprints->pdata[i];
        const char *word = footprint->created ? CREATED_WORD
                           : footprint->found ? FOUND_WORD
                                              : EDITED_WORD;
        const char *fields[] = {word, footprint->path, footprint->traces};

        if (i == 0 || compare_footprints(&footprints->pdata[i - 1], &footprints->pdata[i]) != 0)
            fields_write(fields, G_N_ELEMENTS(fields), text);
    }
    if (text->len == strlen(HEAD))
        g_string_truncate(text, 0);
    return g_string_free_to_bytes(text);
}

static Block *
block_for(Receipt *draft, const char *name)
{
    Block *block = receipt_find(draft, name);

    if (block == NULL) {
        block = add_block(draft, &(Owner){.name = name});
        block->claims = g_ptr_array_new();
    }
    return block;
}

/* Where two branches describe one owner, it serves the tools of both, and is out of date. */
static void
add_owner(Receipt *draft, const Owner *owner)
{
    Owner *known = &block_for(draft, owner->name)->owner;

    if (known->platforms == NULL) {
        *known = *owner;
        return;
    }
    g_autofree char *joined = platforms_join(known->platforms, owner->platforms);
    known->platforms = copy_line(draft, slice_of(joined));
    known->recipe = NULL;
    draft->healed = true;
}

static bool
add_line(Receipt *draft, Slice line)
{
    if (slice_has_prefix(line, OWNER_WORD "\t")) {
        Owner owner = read_owner(draft, line);

        if (owner.name != NULL)
            add_owner(draft, &owner);
        return owner.name != NULL;
    }
    if (slice_has_prefix(line, CREATED_WORD "\t") || slice_has_prefix(line, EDITED_WORD "\t") ||
        slice_has_prefix(line, FOUND_WORD "\t")) {
        Footprint *footprint = read_footprint(draft, line);

        if (footprint != NULL)
            g_ptr_array_add(draft->footprints, footprint);
        return footprint != NULL;
    }
    Claim *claim = read_claim(draft, line);
    if (claim != NULL)
        g_ptr_array_add(block_for(draft, claim->from.owner)->claims, claim);
    return claim != NULL;
}

static bool
add_lines(Receipt *draft, Slice text, const char *name, GError **error)
{
    ConflictSide side = SIDE_BOTH;
    bool has_version = slice_trim(text).size == 0;
    guint number = 0;

    for (Slice line; slice_next_line(&text, &line);) {
        number++;
        while (line.size > 0 && line.data[line.size - 1] == ' ')
            line.size--;
        if (conflict_step(line, &side)) {
            draft->healed = true;
        } else if (slice_has_prefix(line, VERSION_WORD)) {
            has_version = true;
            if (!slice_equal(slice_trim(line), slice_of(VERSION_LINE)))
                return fail_at(error, E_INVALID, name, number,
                               "this format is of a newer outfit\nUpgrade outfit.");
        } else if (side != SIDE_BASE && slice_trim(line).size > 0 && line.data[0] != '#' &&
                   !add_line(draft, line)) {
            return fail_at(error, E_INVALID, name, number,
                           "this line is damaged, or names a path that outfit may not write\n"
                           "Restore the file from git, or delete the line.");
        }
    }
    return has_version ||
           fail_at(error, E_INVALID, name, 1,
                   "the line \"" VERSION_LINE "\" is missing\nRestore the file from git.");
}

Receipt *
receipt_parse(GBytes *bytes, Scope scope, const char *name, GError **error)
{
    g_autoptr(Receipt) draft = receipt_new(scope);
    Slice given = slice_without_bom(slice_of_bytes(bytes));

    draft->footprints = g_ptr_array_new();
    if (!add_lines(draft, given, name, error))
        return NULL;

    GString *out = receipt_write_head(given.size);
    g_ptr_array_sort(draft->blocks, compare_blocks);
    for (guint i = 0; i < draft->blocks->len; i++) {
        Block *block = draft->blocks->pdata[i];

        block_write(&block->owner, block->claims, out);
    }
    g_autoptr(GBytes) text = receipt_write_end(out, draft->footprints);
    Receipt *receipt = receipt_index(text, scope);
    receipt->healed = draft->healed;
    return receipt;
}
