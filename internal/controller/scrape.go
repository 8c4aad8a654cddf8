package controller

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxLabel is the most bytes of a user's text in a label.
	maxLabel = 256
	// maxLabels is the most labels that a series has besides those of its object.
	maxLabels   = 4
	sampleChunk = 512
	writeBuffer = 32 << 10
)

// scrape collects the series of objects, of which there may be hundreds of thousands, and writes them in
// Prometheus' text format. A sample takes 16 bytes, where the client library's takes about 200. Nothing is
// hashed or sorted as a registry would, so the callers must not repeat a series.
type scrape struct {
	families map[*seriesName]*family
	objects  []objectText
	shapes   []shapeText
	shapeAt  map[shape]uint32
}

type family struct {
	kind   string
	chunks [][]sample
}

// sample has its places in a scrape's objects and shapes.
type sample struct {
	object, shape uint32
	value         float64
}

// shape is all that names a series, its object aside. suffix and bound are a histogram's.
type shape struct {
	desc          *seriesName
	labels        [maxLabels]string
	suffix, bound string
}

// The texts of an object and of a shape interlock, which puts a line's labels in alphabetical order.
type (
	objectText struct{ cluster, name string }
	shapeText  struct{ metric, beforeName, afterName string }
)

func newScrape() *scrape {
	return &scrape{families: map[*seriesName]*family{}, shapeAt: map[shape]uint32{}}
}

func (s *scrape) add(kind string, object uint32, of shape, value float64) {
	at, known := s.shapeAt[of]
	if !known {
		at = uint32(len(s.shapes))
		s.shapeAt[of], s.shapes = at, append(s.shapes, of.text())
	}
	f := shared(s.families, of.desc, func() *family { return &family{kind: kind} })
	if n := len(f.chunks); n == 0 || len(f.chunks[n-1]) == sampleChunk {
		f.chunks = append(f.chunks, make([]sample, 0, sampleChunk))
	}
	last := &f.chunks[len(f.chunks)-1]
	*last = append(*last, sample{object, at, value})
}

func (s shape) text() shapeText {
	text := shapeText{metric: s.desc.name + s.suffix + "{"}
	for _, name := range slices.Sorted(slices.Values(s.desc.labels)) {
		if pair := labelPair(name, s.labels[slices.Index(s.desc.labels, name)]); name < "name" {
			text.beforeName += pair + ","
		} else {
			text.afterName += "," + pair
		}
	}
	if s.bound != "" {
		text.afterName += "," + labelPair("le", s.bound)
	}
	text.afterName += "} "
	return text
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func labelPair(name, value string) string {
	return name + `="` + labelEscaper.Replace(labelText(value)) + `"`
}

func labelText(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxLabel)], "")
}

func (s *scrape) write(to io.Writer) error {
	out := bufio.NewWriterSize(to, writeBuffer)
	var line []byte
	for _, desc := range slices.SortedFunc(maps.Keys(s.families), func(a, b *seriesName) int { return cmp.Compare(a.name, b.name) }) {
		f := s.families[desc]
		// The writer keeps its first error.
		fmt.Fprintf(out, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", desc.name, desc.help, f.kind)
		for _, chunk := range f.chunks {
			for _, sample := range chunk {
				object, shape := &s.objects[sample.object], &s.shapes[sample.shape]
				line = line[:0]
				for _, part := range [...]string{shape.metric, object.cluster, shape.beforeName, object.name, shape.afterName} {
					line = append(line, part...)
				}
				line = append(appendValue(line, sample.value), '\n')
				if _, err := out.Write(line); err != nil {
					return err
				}
			}
		}
	}
	return out.Flush()
}

// appendValue writes NaN, +Inf and -Inf as the format has them.
func appendValue(line []byte, value float64) []byte {
	if small := uint16(value); float64(small) == value {
		return strconv.AppendUint(line, uint64(small), 10)
	}
	return strconv.AppendFloat(line, value, 'g', -1, 64)
}

func shared[K comparable, V any](known map[K]*V, key K, create func() *V) *V {
	value := known[key]
	if value == nil {
		value = create()
		known[key] = value
	}
	return value
}
