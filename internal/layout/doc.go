// Package layout says where the elements of a matrix or a tensor lie: in which
// thread's registers, at which address of shared memory, in which cell of
// tensor memory. It also reads the descriptors and tensor maps that say so.
//
// It never computes with an element, and knows neither a machine nor a file.
package layout
