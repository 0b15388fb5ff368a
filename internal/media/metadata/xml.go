package metadata

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
)

// xmlEditor copies a document. An XMP property may be an element or an attribute, so both are offered to drop and
// correct. All else keeps its very bytes, which encoding/xml's encoder would not do.
type xmlEditor struct {
	drop    func(xml.Name) bool
	correct func(name xml.Name, value string) string

	out      bytes.Buffer
	open     []xml.Name // the elements around the present place
	dropping int        // how many of them lie in one that is dropped, itself included
}

func editXML(document []byte, drop func(xml.Name) bool, correct func(xml.Name, string) string) ([]byte, error) {
	x := &xmlEditor{drop: drop, correct: correct}
	decoder := xml.NewDecoder(bytes.NewReader(document))
	for {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return x.out.Bytes(), nil
		}
		if err != nil {
			return nil, err
		}
		x.copy(token, document[start:decoder.InputOffset()])
	}
}

// copy takes a token and the text that it was read from.
func (x *xmlEditor) copy(token xml.Token, text []byte) {
	switch token := token.(type) {
	case xml.StartElement:
		x.open = append(x.open, token.Name)
		if x.dropping > 0 || x.drop(token.Name) {
			x.dropping++
			return
		}
		text = x.editAttributes(token, text)
	case xml.EndElement:
		x.open = x.open[:len(x.open)-1]
		if x.dropping > 0 {
			x.dropping--
			return
		}
	case xml.CharData:
		if len(x.open) > 0 && len(bytes.TrimSpace(text)) > 0 {
			text = []byte(x.correct(x.open[len(x.open)-1], string(text)))
		}
	}
	if x.dropping == 0 {
		x.out.Write(text)
	}
}

// attributes finds them in a start tag, in their order.
var attributes = regexp.MustCompile(`\s*[^\s=<>"']+\s*=\s*("[^"]*"|'[^']*')`)

func (x *xmlEditor) editAttributes(element xml.StartElement, tag []byte) []byte {
	rest := element.Attr
	return attributes.ReplaceAllFunc(tag, func(text []byte) []byte {
		name := rest[0].Name
		rest = rest[1:]
		if name.Space != "xmlns" && x.drop(name) {
			return nil
		}
		start, end := bytes.IndexAny(text, `"'`)+1, len(text)-1
		return slices.Concat(text[:start], []byte(x.correct(name, string(text[start:end]))), text[end:])
	})
}
