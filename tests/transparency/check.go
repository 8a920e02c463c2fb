// Checks a running server with Go's own packages for transparency logs.
//
//	check URL KEY GAME CHECKPOINT-FILE...
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func get(path string) []byte {
	reply := must(http.Get(os.Args[1] + "/v1" + path))
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		log.Fatal(path, ": ", reply.Status)
	}
	return must(io.ReadAll(reply.Body))
}

func signedLines(signed []byte) []string {
	key := must(note.NewVerifier(os.Args[2]))
	return strings.Split(must(note.Open(signed, note.VerifierList(key))).Text, "\n")
}

func treeOf(checkpoint []byte) tlog.Tree {
	lines := signedLines(checkpoint)
	return tlog.Tree{N: must(strconv.ParseInt(lines[1], 10, 64)), Hash: must(tlog.ParseHash(lines[2]))}
}

type tiles struct{}

func (tiles) Height() int                     { return 8 }
func (tiles) SaveTiles([]tlog.Tile, [][]byte) {}
func (tiles) ReadTiles(wanted []tlog.Tile) (found [][]byte, _ error) {
	for _, tile := range wanted {
		// Go's paths also name the height.
		found = append(found, get("/log/"+strings.Replace(tile.Path(), "/8/", "/", 1)))
	}
	return found, nil
}

func main() {
	game, tree := "/games/"+os.Args[3], treeOf(get("/log/checkpoint"))
	for _, file := range os.Args[4:] {
		old := treeOf(must(os.ReadFile(file)))
		grown := must(tlog.ProveTree(tree.N, old.N, tlog.TileHashReader(tree, tiles{})))
		check(tlog.CheckTree(grown, tree.N, tree.Hash, old.N, old.Hash))
	}

	var export struct{ Proof string }
	check(json.Unmarshal(get(game+"/export?proof=true"), &export))
	head, checkpoint, _ := strings.Cut(export.Proof, "\n\n")
	lines, logged := strings.Split(head, "\n"), treeOf([]byte(checkpoint))
	index := must(strconv.ParseInt(strings.TrimPrefix(lines[1], "index "), 10, 64))
	var path tlog.RecordProof
	for _, line := range lines[2:] {
		path = append(path, must(tlog.ParseHash(line)))
	}
	entry := "ended " + signedLines(get(game + "/receipt"))[2] + "\n"
	check(tlog.CheckRecord(path, logged.N, logged.Hash, index, tlog.RecordHash([]byte(entry))))
	fmt.Println(tree.N, index)
}
