// Package manifest reads Kubernetes objects from users' YAML and JSON files.
//
// Values are read as kubectl reads them, by YAML 1.1: an unquoted yes is true and
// 0644 is octal. Errors name the file and the line.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// stdinName stands for standard input wherever a file is named.
const stdinName = "<stdin>"

// Read returns the objects in paths, in order, with each List replaced by its
// items. Input that holds no objects is not an error.
//
// A path is a file of any name, "-" for stdin, or a folder. A folder is searched
// at every depth, in name order, for .yaml, .yml and .json files; hidden files
// and folders in it are left out.
func Read(paths []string, stdin io.Reader) ([]Document, error) {
	var documents []Document
	for _, path := range paths {
		found, err := readPath(path, stdin)
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

func readPath(path string, stdin io.Reader) ([]Document, error) {
	if path == "-" {
		if stdin == nil {
			return nil, errors.New(`cannot read "-": there is no standard input`)
		}
		return readStream(stdinName, stdin)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	if info.IsDir() {
		return readFolder(path)
	}
	return readFile(path)
}

func readFolder(folder string) ([]Document, error) {
	var files []string
	// The separator makes WalkDir enter a folder that is named through a link.
	root := folder + string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return pathError(path, err)
		}
		hidden := path != root && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return filepath.SkipDir
		}
		if !hidden && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, extension(path)) {
			files = append(files, path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, &Error{File: folder, Err: errors.New("no .yaml, .yml or .json files in this folder")}
	}

	var documents []Document
	for _, file := range files {
		found, err := readFile(file)
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

func readFile(path string) ([]Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	defer file.Close()
	return readStream(path, file)
}

func readStream(file string, r io.Reader) ([]Document, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if err != nil {
		return nil, pathError(file, err)
	}
	if len(data) > MaxFileSize {
		return nil, &Error{File: file, Err: fmt.Errorf("larger than the limit of %d MiB; split it into several files", MaxFileSize>>20)}
	}
	text, err := decodeText(file, data)
	if err != nil {
		return nil, err
	}
	values, err := parse(file, text)
	if err != nil {
		return nil, err
	}

	var documents []Document
	for _, v := range values {
		if documents, err = appendObjects(documents, v); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

// parse tells JSON from YAML by content, as kubectl does.
func parse(file string, text []byte) ([]value, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return parseYAML(file, text)
	}
	values, jsonErr := parseJSON(file, text)
	if jsonErr == nil {
		return values, nil
	}
	// A brace also opens YAML's flow style.
	values, yamlErr := parseYAML(file, text)
	if yamlErr != nil && extension(file) == ".json" {
		return nil, jsonErr
	}
	return values, yamlErr
}

func extension(path string) string {
	return strings.ToLower(filepath.Ext(path))
}

// pathError names the path once, where the os package would repeat it.
func pathError(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &Error{File: path, Err: err}
}
