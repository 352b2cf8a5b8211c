package ir

import "unsafe"

// Recast returns p as a pointer to its twin type. The twins are Node and
// graph.Node, Body and graph.Body, and slices of pointers to them.
//
// Package graph imports this one, and an alias there would hide the fields from
// its documentation and be a changed type to apidiff. So it declares the same
// structs again, and a test there holds the two layouts equal. Outside graph,
// use package irview.
func Recast[To, From any](p *From) *To { return (*To)(unsafe.Pointer(p)) }
