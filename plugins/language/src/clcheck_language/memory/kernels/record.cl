// A struct or union S, and macros that set and write out each of its leaves.
$pragmas
typedef $specifier S;

// A work-item has two inputs, A and B, and two outputs. Each leaf has a cell in each of them.
#define A 0
#define B 1
#define OWN_CELLS(buffer) (buffer + get_global_id(0) * 2 * $leaves * $cell)
#define CELL(type, cells, which, leaf) (*(global type *)(cells + ((which) * $leaves + leaf) * $cell))

#define SET_FIRST(s, which) $set_first
#define SET(s, which) do { $set } while (0)
#define PUT(s, which) do { $put } while (0)
