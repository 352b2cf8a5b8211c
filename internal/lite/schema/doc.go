// Package schema is TensorFlow Lite's FlatBuffers schema, as
// scripts/lite/gen_schema.py generates it.
package schema
