# Stands in for a whole program in the stored conversation $1. Its first copy recites that. A later
# copy looks each line up among those that the first has heard, and says what followed it there.
mkdir first 2>/dev/null && exec sh recite.sh "$1"

says_after() { awk -v heard="$2" '/^> / { n++ } /^< / && n == heard { print substr($0, 3) }' "$1"; }
says_after "$1" 0
while read -r line; do
    case $line in
    '{"answer":'*) number=$((number + 1)) ;;
    *) number=$(grep -nxF -m 1 -e "$line" heard.jsonl | cut -d: -f1) ;;
    esac
    says_after "$1" "$number"
done
