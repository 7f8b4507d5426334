package aksapi

// The SDK's models hold every field by a pointer, which is nil where the JSON lacks it.

// Value is what a field holds, or the zero value.
func Value[T any](field *T) T {
	if field == nil {
		var zero T
		return zero
	}
	return *field
}

// Optional is a field that is left out when its text is empty.
func Optional[T ~string](text T) *T {
	if text == "" {
		return nil
	}
	return &text
}

// PointerList is a list of texts as the SDK holds one.
func PointerList(texts []string) []*string {
	var list []*string
	for _, text := range texts {
		list = append(list, &text)
	}
	return list
}

// PointerMap is a map of texts as the SDK holds one.
func PointerMap(texts map[string]string) map[string]*string {
	pointers := make(map[string]*string, len(texts))
	for key, text := range texts {
		pointers[key] = &text
	}
	return pointers
}

// TextMap undoes PointerMap.
func TextMap(pointers map[string]*string) map[string]string {
	texts := make(map[string]string, len(pointers))
	for key, pointer := range pointers {
		texts[key] = Value(pointer)
	}
	return texts
}
