/* The extension module `_kernels`: passes Python's values to a built kernel, and back.
 *
 * A kernel takes and gives flat 8-byte slots, as lowering.py lays them out. loading.py describes
 * its signature as a plan: a byte for each value, in order, with a tuple of the dtypes and classes.
 *
 *   i, f, b, n     an int, a float, a bool, None
 *   a RANK NEEDS   an array, with the bits WRITABLE and NO_GAPS; takes a dtype
 *   ( COUNT        a tuple; in a result it takes a class, or None for a plain one
 */

#include "stable_abi.h"

typedef union {
    int64_t integer;
    double real;
    void *address;
} Slot;

typedef int Entry(Slot *arguments, Slot *results);

/* The build writes this file: KERNEL(symbol, name, fingerprint) for each kernel. */
#define KERNEL(symbol, name, fingerprint) Entry symbol;
#include "kernels.h"
#undef KERNEL

static const struct {
    Entry *entry;
    const char *name, *fingerprint;
} kernels[] = {
#define KERNEL(symbol, name, fingerprint) {symbol, name, fingerprint},
#include "kernels.h"
};

typedef struct {
    PyObject *object; /* A dtype or a class. */
    PyObject *empty;  /* For a result: an array of that dtype with no items, once one is made. */
} Known;

typedef struct {
    PyMethodDef method;
    Entry *entry;
    const unsigned char *plan;
    PyObject *check, *new_array;
    Known known[];
} Kernel;

typedef struct {
    const unsigned char *plan;
    Known *known;
    Slot *slot;
} Cursor;

/* The start of an ndarray, which is part of numpy 2's ABI. Asking for the same through the buffer
 * protocol takes longer than most kernels do in a small game. */
typedef struct {
    PyObject head;
    void *data;
    int nd;
    Py_ssize_t *dimensions, *strides;
    PyObject *base, *descr;
    int flags;
} PyArrayObject;

enum { NPY_ARRAY_C_CONTIGUOUS = 0x1, NPY_ARRAY_WRITEABLE = 0x400 };
enum { EQUAL = 2 };
enum { WRITABLE = 0x1, NO_GAPS = 0x20 };

/* The memory of an array that a kernel made. Its items follow. */
typedef struct {
    int64_t references, padding;
} Block;

static PyObject *ndarray;

void *NRT_MemInfo_alloc_aligned(size_t size, unsigned alignment) {
    Block *block = malloc(sizeof(Block) + size);
    if (block) block->references = 1;
    return block;
}

/* The caller holds the array, and no Python runs until the kernel is done. */
static int read_array(Cursor *at, PyObject *value) {
    int rank = *at->plan++, needs = *at->plan++;
    int flags = (needs & WRITABLE ? NPY_ARRAY_WRITEABLE : 0) |
                (needs & NO_GAPS ? NPY_ARRAY_C_CONTIGUOUS : 0);
    PyArrayObject *array = (PyArrayObject *)value;
    if (value->type != ndarray && !PyType_IsSubtype(value->type, ndarray)) return 0;
    PyObject *dtype = at->known++->object;
    if (array->descr != dtype && PyObject_RichCompareBool(array->descr, dtype, EQUAL) != 1) return 0;
    if (array->nd != rank || (array->flags & flags) != flags) return 0;
    at->slot++->address = array->data;
    for (int axis = 0; axis < rank; axis++) at->slot++->integer = array->dimensions[axis];
    for (int axis = 0; axis < rank; axis++) at->slot++->integer = array->strides[axis];
    return 1;
}

/* Gives 0 if the value does not fit. */
static int read_value(Cursor *at, PyObject *value) {
    switch (*at->plan++) {
    case 'i':
        return (at->slot++->integer = PyLong_AsLongLong(value)) != -1 || !PyErr_Occurred();
    case 'f':
        return (at->slot++->real = PyFloat_AsDouble(value)) != -1 || !PyErr_Occurred();
    case 'b':
        return (at->slot++->integer = PyObject_IsTrue(value)) != -1;
    case 'a':
        return read_array(at, value);
    }
    int count = *at->plan++;
    if (PyTuple_Size(value) != count) return 0;
    for (int index = 0; index < count; index++)
        if (!read_value(at, PyTuple_GetItem(value, index))) return 0;
    return 1;
}

static PyObject *copy_of(void *items, int rank, Slot *sizes, PyObject *dtype, Kernel *kernel) {
    PyObject *shape = PyTuple_New(rank), *array = NULL;
    int is_empty = 0;
    for (int axis = 0; shape && axis < rank; axis++) {
        is_empty |= !sizes[axis].integer;
        PyTuple_SetItem(shape, axis, PyLong_FromLongLong(sizes[axis].integer));
    }
    if (shape) array = PyObject_CallFunctionObjArgs(kernel->new_array, shape, dtype, NULL);
    Py_DecRef(shape);
    PyArrayObject *made = (PyArrayObject *)array;
    if (made && !is_empty) memcpy(made->data, items, made->dimensions[0] * made->strides[0]);
    return array;
}

/* Most lists of news are empty, and a new array for each costs more than its kernel. */
static PyObject *no_items(int rank, Slot *sizes, Known *known, Kernel *kernel) {
    if (!known->empty && !(known->empty = copy_of(NULL, rank, sizes, known->object, kernel)))
        return NULL;
    PyArrayObject *empty = (PyArrayObject *)known->empty;
    int fits = empty->nd == rank;
    for (int axis = 0; fits && axis < rank; axis++)
        fits = empty->dimensions[axis] == sizes[axis].integer;
    if (!fits) return copy_of(NULL, rank, sizes, known->object, kernel);
    Py_IncRef(known->empty);
    return known->empty;
}

static PyObject *make_array(Cursor *at, Kernel *kernel) {
    int rank = at->plan[0];
    Block *block = at->slot[0].address;
    Slot *sizes = at->slot + 2;
    PyObject *array = sizes->integer
                          ? copy_of(at->slot[1].address, rank, sizes, at->known->object, kernel)
                          : no_items(rank, sizes, at->known, kernel);
    at->plan += 2, at->slot += 2 + rank, at->known++;
    if (block && !--block->references) free(block);
    return array;
}

static PyObject *make_value(Cursor *at, Kernel *kernel) {
    switch (*at->plan++) {
    case 'n':
        Py_IncRef(&_Py_NoneStruct);
        return &_Py_NoneStruct;
    case 'i':
        return PyLong_FromLongLong(at->slot++->integer);
    case 'f':
        return PyFloat_FromDouble(at->slot++->real);
    case 'b':
        return PyBool_FromLong(at->slot++->integer);
    case 'a':
        return make_array(at, kernel);
    }
    int count = *at->plan++;
    PyObject *cls = at->known++->object, *items = PyTuple_New(count);
    for (int index = 0; items && index < count; index++) {
        PyObject *item = make_value(at, kernel);
        if (!item) return Py_DecRef(items), NULL;
        PyTuple_SetItem(items, index, item);
    }
    if (!items || cls == &_Py_NoneStruct) return items;
    PyObject *named = PyObject_CallObject(cls, items);
    Py_DecRef(items);
    return named;
}

/* Python words the TypeError. */
static PyObject *refuse(Kernel *kernel, PyObject *const *arguments, Py_ssize_t count) {
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return NULL; /* Ctrl-C */
    PyErr_Clear();
    PyObject *all = PyTuple_New(count);
    if (!all) return NULL;
    for (Py_ssize_t index = 0; index < count; index++) {
        Py_IncRef(arguments[index]);
        PyTuple_SetItem(all, index, arguments[index]);
    }
    PyObject *passed = PyObject_CallObject(kernel->check, all);
    Py_DecRef(all);
    if (!passed) return NULL;
    Py_DecRef(passed);
    return PyErr_Format(PyExc_TypeError, "%s cannot read its arguments.", kernel->method.name);
}

static PyObject *call(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    Kernel *kernel = PyLong_AsVoidPtr(self);
    Slot given[MOST_SLOTS], results[MOST_SLOTS];
    Cursor at = {kernel->plan + 2, kernel->known, given};
    int fits = count == kernel->plan[1];
    for (Py_ssize_t index = 0; fits && index < count; index++)
        fits = read_value(&at, arguments[index]);
    if (!fits) return refuse(kernel, arguments, count);
    if (kernel->entry(given, results))
        return PyErr_Format(PyExc_RuntimeError,
                            "%s failed, as for want of memory. ECS_KEEP_KERNELS=python shows where.",
                            kernel->method.name);
    at.slot = results;
    return make_value(&at, kernel);
}

/* bind(index, name, plan, objects, check, new_array, ndarray): a function that lives for ever. */
static PyObject *bind(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    Py_ssize_t objects = PyTuple_Size(arguments[3]);
    Kernel *kernel = malloc(sizeof(Kernel) + objects * sizeof(Known));
    if (!kernel) return PyErr_NoMemory();
    for (Py_ssize_t index = 0; index < count; index++) Py_IncRef(arguments[index]);
    ndarray = arguments[6];
    *kernel = (Kernel){
        .method = {PyUnicode_AsUTF8AndSize(arguments[1], NULL), call, METH_FASTCALL},
        .entry = kernels[PyLong_AsLongLong(arguments[0])].entry,
        .plan = (unsigned char *)PyBytes_AsString(arguments[2]),
        .check = arguments[4],
        .new_array = arguments[5],
    };
    for (Py_ssize_t index = 0; index < objects; index++)
        kernel->known[index] = (Known){PyTuple_GetItem(arguments[3], index), NULL};
    return PyCFunction_NewEx(&kernel->method, PyLong_FromVoidPtr(kernel), NULL);
}

/* The processor must have it, and the system must save its registers. */
static int has_avx2(void) {
#ifdef __x86_64__
    unsigned a, b, c, d, avx_and_xsave = 3u << 27;
    __asm__("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "a"(1), "c"(0));
    if ((c & avx_and_xsave) != avx_and_xsave) return 0;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    if ((a & 6) != 6) return 0;
    __asm__("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "a"(7), "c"(0));
    return b >> 5 & 1;
#else
    return 0;
#endif
}

static PyMethodDef methods[] = {{"bind", bind, METH_FASTCALL}, {NULL}};
static PyModuleDef definition = {.head = {1}, .name = "_kernels", .size = -1, .methods = methods};

EXPORT PyObject *PyInit__kernels(void) {
    Py_ssize_t count = sizeof kernels / sizeof *kernels;
    PyObject *module = PyModule_Create2(&definition, PYTHON_ABI_VERSION), *all = PyTuple_New(count);
    if (!module || !all) return NULL;
    for (Py_ssize_t index = 0; index < count; index++)
        PyTuple_SetItem(all, index, Py_BuildValue("ss", kernels[index].name, kernels[index].fingerprint));
    PyModule_AddObjectRef(module, "KERNELS", all);
    Py_DecRef(all);
    PyModule_AddObjectRef(module, "HAS_AVX2", PyBool_FromLong(has_avx2()));
    return module;
}

#ifdef _WIN32
int _fltused; /* Code that uses floats refers to it. */
#endif
