package array

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The format is read here because the libraries for it decode into slices of Go's
// types, which would copy every buffer and has no place for halves or bytes.

const (
	npyMagic  = "\x93NUMPY"
	maxHeader = 1 << 16
)

// The header is a Python dictionary, with its keys in any order.
var (
	dtypeEntry = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([^'"]*)['"]|\[)`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
)

// plainDtypes gives, for the kinds of NumPy that PTX lacks, the one that holds their bits.
// ml_dtypes saves bf16 and fp8 as V2, V1 and f1.
var plainDtypes = map[string]string{"b1": "u1", "V1": "u1", "f1": "u1", "V2": "u2", "c8": "f4", "c16": "f8"}

// ReadNPY reads an array of at most limit bytes. One in Fortran order or
// big-endian is converted, and a complex one gets a last axis of two floats.
func ReadNPY(file fs.File, limit int64) (*Array, error) {
	in := bufio.NewReader(file)
	header, start, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	a, bigEndian, fortran, err := parseHeader(header)
	if err != nil {
		return nil, err
	}
	size, err := Size(a.Type, a.Shape, limit)
	if err != nil {
		return nil, err
	}
	cutOff := fmt.Errorf("the file is cut off: its header promises %s, which takes %d bytes", a, size)
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() < start+int64(size) {
		return nil, fmt.Errorf("%w, and %d follow", cutOff, info.Size()-start)
	}
	a.Data = make([]byte, size)
	if fortran {
		err = a.readColumns(in)
	} else {
		_, err = io.ReadFull(in, a.Data)
	}
	if err != nil {
		return nil, ifEnded(err, cutOff)
	}
	if bigEndian {
		for element := range slices.Chunk(a.Data, a.Type.Size) {
			slices.Reverse(element)
		}
	}
	return a, nil
}

func ifEnded(err, instead error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return instead
	}
	return err
}

// readHeader returns the dictionary, and the offset at which the data start.
func readHeader(in *bufio.Reader) (header string, start int64, err error) {
	cutOff := errors.New("the file is cut off in its header")
	lead, err := in.Peek(len(npyMagic) + 6)
	switch text := string(lead); {
	case ifEnded(err, nil) != nil:
		return "", 0, err
	case text == "":
		return "", 0, errors.New("the file is empty")
	case strings.HasPrefix(text, "PK"):
		return "", 0, errors.New("this is a zip archive, as numpy.savez writes; save one array with numpy.save")
	case !strings.HasPrefix(text, npyMagic) && !strings.HasPrefix(npyMagic, text):
		return "", 0, errors.New("this is not a .npy file; write one with numpy.save")
	case err != nil:
		return "", 0, cutOff
	}
	from, length := 12, int64(binary.LittleEndian.Uint32(lead[8:]))
	switch version := lead[6]; {
	case version == 1:
		from, length = 10, length&0xffff
	case version != 2 && version != 3:
		return "", 0, fmt.Errorf("version %d of the .npy format is unknown", version)
	case length > maxHeader:
		return "", 0, fmt.Errorf("the header claims %d bytes, and the limit is %d", length, maxHeader)
	}
	whole := make([]byte, int64(from)+length)
	_, err = io.ReadFull(in, whole)
	return string(whole[from:]), int64(len(whole)), ifEnded(err, cutOff)
}

func parseHeader(header string) (a *Array, bigEndian, fortran bool, err error) {
	dtype, order, shape := dtypeEntry.FindStringSubmatch(header), orderEntry.FindStringSubmatch(header), shapeEntry.FindStringSubmatch(header)
	if dtype == nil || order == nil || shape == nil {
		return nil, false, false, errors.New("the header is damaged: it needs descr, fortran_order and shape")
	}
	a = &Array{dtype: dtype[2]}
	i := slices.IndexFunc(types, func(t *Type) bool { return t.dtype == cmp.Or(plainDtypes[a.dtype], a.dtype) })
	switch {
	case a.dtype == "":
		return nil, false, false, errors.New("the elements are records; save their bytes with array.view(numpy.uint8)")
	case i < 0:
		return nil, false, false, fmt.Errorf("the elements have NumPy's type code %q, which is no number that a GPU has", a.dtype)
	}
	a.Type = types[i]
	for _, word := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		length, err := strconv.Atoi(word)
		if err != nil {
			return nil, false, false, fmt.Errorf("the header is damaged: an axis has the length %s", word)
		}
		a.Shape = append(a.Shape, length)
	}
	if a.isComplex() {
		a.Shape = append(a.Shape, 2)
	}
	return a, dtype[1] == ">", order[1] == "True", nil
}

func (a *Array) isComplex() bool { return strings.HasPrefix(a.dtype, "c") }

// stored returns the shape and the size of an element as NumPy has them.
func (a *Array) stored() (shape []int, size int) {
	if a.isComplex() {
		return a.Shape[:len(a.Shape)-1], 2 * a.Type.Size
	}
	return a.Shape, a.Type.Size
}

// readColumns puts each element in its place as it arrives, with the first axis varying fastest.
func (a *Array) readColumns(in io.Reader) error {
	shape, size := a.stored()
	strides, indices := make([]int, len(shape)), make([]int, len(shape))
	for axis, stride := len(shape)-1, size; axis >= 0; axis-- {
		strides[axis], stride = stride, stride*shape[axis]
	}
	at := 0
	for range len(a.Data) / size {
		if _, err := io.ReadFull(in, a.Data[at:at+size]); err != nil {
			return err
		}
		for axis := range shape {
			at += strides[axis]
			if indices[axis]++; indices[axis] < shape[axis] {
				break
			}
			at, indices[axis] = at-shape[axis]*strides[axis], 0
		}
	}
	return nil
}

// WriteNPY writes the array little-endian and in C order.
func (a *Array) WriteNPY(out io.Writer) error {
	shape, _ := a.stored()
	axes := join(shape, ", ")
	if len(shape) == 1 {
		axes += ","
	}
	header := fmt.Sprintf("{'descr': '<%s', 'fortran_order': False, 'shape': (%s), }", cmp.Or(a.dtype, a.Type.dtype), axes)
	const lead, alignment = len(npyMagic) + 4, 64
	header += strings.Repeat(" ", alignment-1-(lead+len(header))%alignment) + "\n"
	if _, err := out.Write(append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), header...)); err != nil {
		return err
	}
	_, err := out.Write(a.Data)
	return err
}
