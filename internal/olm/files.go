package olm

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"
)

// Files maps slash-separated paths to their content.
type Files map[string][]byte

// addYAML writes the objects as the documents of one file.
func (f Files) addYAML(path string, objects ...any) error {
	documents := make([][]byte, len(objects))
	for i, object := range objects {
		var err error
		if documents[i], err = yaml.Marshal(object); err != nil {
			return fmt.Errorf("encode %s: %w", path, err)
		}
	}
	f[path] = append([]byte("# Code generated from internal/olm. DO NOT EDIT.\n"), bytes.Join(documents, []byte("---\n"))...)
	return nil
}

// Write puts the files under a folder.
func (f Files) Write(folder string) error {
	for name, content := range f {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
