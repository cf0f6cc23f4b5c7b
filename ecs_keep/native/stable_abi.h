/* The part of Python 3.11's stable ABI that module.c uses.
 *
 * Python.h describes only the system that it was installed for, and many machines lack it. These
 * declarations are the same on every 64-bit system and in every later version. linking.py reads
 * the names from the lines that start with API. */

#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define API extern __declspec(dllimport)
#define EXPORT __declspec(dllexport)
#else
#define API extern __attribute__((visibility("default")))
#define EXPORT __attribute__((visibility("default")))
#endif

typedef intptr_t Py_ssize_t;
typedef struct PyObject {
    Py_ssize_t references;
    struct PyObject *type;
} PyObject;

typedef struct {
    const char *name;
    PyObject *(*call)(PyObject *self, PyObject *const *arguments, Py_ssize_t count);
    int flags;
    const char *doc;
} PyMethodDef;

typedef struct {
    PyObject head;
    void *init;
    Py_ssize_t index;
    PyObject *copy;
    const char *name, *doc;
    Py_ssize_t size;
    PyMethodDef *methods;
    void *slots, *traverse, *clear, *free;
} PyModuleDef;

enum { METH_FASTCALL = 0x80, PYTHON_ABI_VERSION = 3 };

API PyObject _Py_NoneStruct;
API PyObject *PyExc_Exception;
API PyObject *PyExc_RuntimeError;
API PyObject *PyExc_TypeError;
API PyObject *PyBool_FromLong(long);
API PyObject *PyCFunction_NewEx(PyMethodDef *, PyObject *, PyObject *);
API char *PyBytes_AsString(PyObject *);
API void PyErr_Clear(void);
API int PyErr_ExceptionMatches(PyObject *);
API PyObject *PyErr_Format(PyObject *, const char *, ...);
API PyObject *PyErr_NoMemory(void);
API PyObject *PyErr_Occurred(void);
API double PyFloat_AsDouble(PyObject *);
API PyObject *PyFloat_FromDouble(double);
API long long PyLong_AsLongLong(PyObject *);
API void *PyLong_AsVoidPtr(PyObject *);
API PyObject *PyLong_FromLongLong(long long);
API PyObject *PyLong_FromVoidPtr(void *);
API PyObject *PyModule_Create2(PyModuleDef *, int);
API int PyModule_AddObjectRef(PyObject *, const char *, PyObject *);
API PyObject *PyObject_CallFunctionObjArgs(PyObject *, ...);
API PyObject *PyObject_CallObject(PyObject *, PyObject *);
API int PyObject_IsTrue(PyObject *);
API int PyObject_RichCompareBool(PyObject *, PyObject *, int);
API PyObject *PyTuple_GetItem(PyObject *, Py_ssize_t);
API PyObject *PyTuple_New(Py_ssize_t);
API int PyTuple_SetItem(PyObject *, Py_ssize_t, PyObject *);
API Py_ssize_t PyTuple_Size(PyObject *);
API int PyType_IsSubtype(PyObject *, PyObject *);
API const char *PyUnicode_AsUTF8AndSize(PyObject *, Py_ssize_t *);
API PyObject *Py_BuildValue(const char *, ...);
API void Py_DecRef(PyObject *);
API void Py_IncRef(PyObject *);

void *malloc(size_t);
void free(void *);
void *memcpy(void *, const void *, size_t);
