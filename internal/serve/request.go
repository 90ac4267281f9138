package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pleach/pleach/internal/table"
)

// Limits on one request.
const (
	maxBodyBytes = 1 << 20
	maxList      = 1000
	maxKeyBytes  = 4096 // of all an id's parts, as joined
)

var errLongList = fmt.Errorf("a list may hold at most %d entries; split it", maxList)

// applicant is one entry of a request.
type applicant struct {
	given  json.RawMessage // the id as the caller wrote it
	id     string          // as a table spells it
	values []float32       // nil unless the entry brings features
}

// parse reads a request: one entry, or a list of them.
func (r *Rows) parse(body []byte) (applicants []applicant, isList bool, err error) {
	var whole json.RawMessage
	if !utf8.Valid(body) {
		return nil, false, errors.New("the request is not UTF-8")
	}
	if err := json.Unmarshal(body, &whole); err != nil {
		return nil, false, fmt.Errorf(`the request is not JSON (%w); send {"id": "..."} or a list of those`, err)
	}
	entries := []member{{value: whole}}
	if isList = whole[0] == '['; isList {
		if entries, err = members(whole, maxList); err != nil {
			return nil, true, errLongList
		}
	}
	for i, entry := range entries {
		a, err := r.parseEntry(entry.value)
		if err != nil && isList {
			err = fmt.Errorf("entry %d: %w", i+1, err)
		}
		if err != nil {
			return nil, isList, err
		}
		applicants = append(applicants, a)
	}
	return applicants, isList, nil
}

func (r *Rows) parseEntry(entry json.RawMessage) (a applicant, err error) {
	fields, err := members(entry, 2)
	if err != nil || entry[0] != '{' {
		return a, errors.New(`expected an object with "id" and perhaps "features", and nothing else`)
	}
	for i, field := range fields {
		switch {
		case i > 0 && field.name == fields[0].name:
			err = fmt.Errorf("%q is given twice", field.name)
		case field.name == "id":
			a.given = field.value
			a.id, err = parseID(field.value, r.key)
		case field.name != "features":
			err = fmt.Errorf(`%.50q is unknown; an entry has "id" and perhaps "features"`, field.name)
		case field.value[0] != 'n': // null is the same as none
			a.values, err = r.parseFeatures(field.value)
		}
		if err != nil {
			return a, err
		}
	}
	if a.given == nil {
		return a, errors.New(`"id" is absent`)
	}
	return a, nil
}

// parseID takes a key of several columns as a list of its cells, or joined as predict prints it.
func parseID(value json.RawMessage, columns []string) (string, error) {
	shape := func() error {
		if len(columns) == 1 {
			return errors.New(`"id" must be a string or an integer; to score several, send [{"id": ...}, {"id": ...}]`)
		}
		return fmt.Errorf(`"id" must be a list of %d strings or integers, for %s`, len(columns), strings.Join(columns, ", "))
	}
	parts, composite := []member{{value: value}}, len(columns) > 1
	if composite && value[0] == '[' {
		parts, _ = members(value, len(columns)) // none if there are too many
	}
	var cells []string
	for _, part := range parts {
		if part.value[0] != '"' && len(bytes.Trim(part.value, "-0123456789")) > 0 {
			return "", shape()
		}
		cells = append(cells, text(part.value))
	}
	if composite && value[0] == '"' {
		cells = table.SplitKey(cells[0])
	}
	if len(cells) != len(columns) {
		return "", shape()
	}
	id, err := table.Key(cells)
	if err == nil && len(id) > maxKeyBytes {
		err = fmt.Errorf("the id is longer than the limit of %d bytes", maxKeyBytes)
	}
	return id, err
}

func (r *Rows) parseFeatures(value json.RawMessage) ([]float32, error) {
	cells, err := members(value, table.MaxColumns)
	if err != nil || value[0] != '{' {
		return nil, fmt.Errorf(`"features" must be an object with a value for each of this party's %d features`, len(r.columns))
	}
	fields := make([]table.Field, len(cells))
	for i, cell := range cells {
		first := cell.value[0]
		if first == '{' || first == '[' {
			return nil, fmt.Errorf("features: %.50q must be a number, a string, true, false or null", cell.name)
		}
		// A table reads true, false and null as JSON spells them.
		fields[i] = table.Field{Name: cell.name, Text: text(cell.value), Number: first != '"'}
	}
	values, err := r.reader.Read(fields)
	if err != nil {
		return nil, fmt.Errorf("features: %w", err)
	}
	return values, nil
}

// member is an element of a list, or a field of an object.
type member struct {
	name  string
	value json.RawMessage
}

// members splits a valid list or object of at most limit members. Unlike a map
// or a struct, it keeps names that come twice, and their letter case.
func members(value json.RawMessage, limit int) (all []member, err error) {
	decoder := json.NewDecoder(bytes.NewReader(value))
	opening, err := decoder.Token()
	for err == nil && decoder.More() {
		if len(all) == limit {
			return nil, errors.New("too many members")
		}
		var m member
		if opening == json.Delim('{') {
			name, _ := decoder.Token() // a string, since the value is valid
			m.name, _ = name.(string)
		}
		err = decoder.Decode(&m.value)
		all = append(all, m)
	}
	return all, err
}

// text returns a valid string's content, or any other value as it is written, so that a long integer keeps its digits.
func text(value json.RawMessage) (content string) {
	if value[0] != '"' || json.Unmarshal(value, &content) != nil {
		return string(value)
	}
	return content
}
