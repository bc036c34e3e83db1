// SPDX-License-Identifier: GPL-2.0-only
/* A module for Python, whose functions break its rules or only seem to. */
#include <Python.h>

static long *volatile nothing;

static PyObject *raise_without_gil(PyObject *module, PyObject *unused)
{
	PyThreadState *state = PyEval_SaveThread();

	PyErr_SetString(PyExc_ValueError, "too early");
	PyEval_RestoreThread(state);
	return NULL;
}

static PyObject *null_without_gil(PyObject *module, PyObject *unused)
{
	PyThreadState *state = PyEval_SaveThread();
	long value = *nothing;

	PyEval_RestoreThread(state);
	return PyLong_FromLong(value);
}

static PyObject *null_into_the_api(PyObject *module, PyObject *unused)
{
	return PyLong_FromLong(PyList_Size((PyObject *)nothing));
}

static __attribute__((noinline)) long size_of_closure(PyFunctionObject *function)
{
	return Py_SIZE(function->func_closure) + Py_REFCNT(function);
}

static PyObject *use_after_last_reference(PyObject *module, PyObject *maker)
{
	PyObject *function = PyObject_CallNoArgs(maker);

	Py_DECREF(function);
	return PyLong_FromLong(size_of_closure((PyFunctionObject *)function));
}

static PyObject *null_in_a_live_object(PyObject *module, PyObject *maker)
{
	return PyLong_FromLong(size_of_closure((PyFunctionObject *)PyObject_CallNoArgs(maker)));
}

#define METHOD(name)                \
	{                           \
#name, name, METH_O \
	}

static PyMethodDef methods[] = {
	METHOD(raise_without_gil),	  METHOD(null_without_gil),	 METHOD(null_into_the_api),
	METHOD(use_after_last_reference), METHOD(null_in_a_live_object), {},
};

static PyModuleDef definition = { PyModuleDef_HEAD_INIT, "extension", NULL, -1, methods };

PyMODINIT_FUNC PyInit_extension(void)
{
	return PyModule_Create(&definition);
}
