package validation

// document is parsed JSON: its text, and one node per value and per key, in the order of the text.
type document struct {
	// text holds each string unescaped, after its opening quote. It aliases the input until ownsText is set.
	text     []byte
	ownsText bool
	nodes    []node
	shape    Shape
}

// node locates a value. The byte at start gives its type.
type node struct {
	start uint32
	// end is an offset in the text for a scalar. For a container it is the index of the node after its last descendant.
	end uint32
}

const nodeBytes = 8

// typeSet is a set of JSON types.
type typeSet uint8

const (
	typeNull typeSet = 1 << iota
	typeBoolean
	typeNumber
	typeInteger
	typeString
	typeArray
	typeObject

	typeContainer = typeArray | typeObject
)

var typeNames = map[typeSet]string{
	typeNull: "null", typeBoolean: "boolean", typeNumber: "number", typeInteger: "integer",
	typeString: "string", typeArray: "array", typeObject: "object",
}

var typeByFirstByte = [256]typeSet{
	'n': typeNull, 't': typeBoolean, 'f': typeBoolean, '"': typeString, '[': typeArray, '{': typeObject, '-': typeNumber,
	'0': typeNumber, '1': typeNumber, '2': typeNumber, '3': typeNumber, '4': typeNumber,
	'5': typeNumber, '6': typeNumber, '7': typeNumber, '8': typeNumber, '9': typeNumber,
}

// value refers to one node of a document.
type value struct {
	document *document
	index    uint32
}

// jsonType is never typeInteger.
func (v value) jsonType() typeSet {
	return typeByFirstByte[v.document.text[v.document.nodes[v.index].start]]
}

func (v value) isContainer() bool { return v.jsonType()&typeContainer != 0 }

// text is the content of a string, or the literal of another scalar.
func (v value) text() []byte {
	location := v.document.nodes[v.index]
	if v.document.text[location.start] == '"' {
		location.start++
	}
	return v.document.text[location.start:location.end]
}

// nextSibling is the node after v and its descendants. That of a key is the key's value.
func (v value) nextSibling() value {
	if v.isContainer() {
		return value{v.document, v.document.nodes[v.index].end}
	}
	return value{v.document, v.index + 1}
}

// children yields the items of an array or the keys of an object, with their positions.
// It is the iterator itself: one that a method returned would allocate wherever that method is not inlined.
func (v value) children(yield func(int, value) bool) {
	end, isObject := v.document.nodes[v.index].end, v.jsonType() == typeObject
	child := value{v.document, v.index + 1}
	for position := 0; child.index < end && yield(position, child); position++ {
		if isObject {
			child.index++
		}
		child = child.nextSibling()
	}
}

func countChildren(b *budget, container value) (count int) {
	for range container.children {
		count++
	}
	b.spend(1 + count/4)
	return count
}

// findMember returns the value of the member of object that has the given name.
func findMember[Name string | []byte](b *budget, object value, name Name) (member value, found bool) {
	for _, key := range object.children {
		b.spend(1 + len(name)/bytesPerStep)
		if string(key.text()) == string(name) {
			return key.nextSibling(), true
		}
	}
	return value{}, false
}
