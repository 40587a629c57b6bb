//! YAML as JSON.

use super::*;

#[test]
fn yaml_means_what_it_does_to_kubernetes_tools() {
    let cases = [
        ("", json!(null)),
        ("[~, null, '', True, 'true', no, !!str 1, !!int '1']", json!([null, null, "", true, "true", "no", "1", 1])),
        ("[0, -7, +7, 0644, 0x1F, 1_000, .5, 1e+09]", json!([0, -7, 7, 420, 31, 1000, 0.5, 1e9])),
        (
            "[12345678e9, 0123456789, 1.2.3, 500m, 2026-01-05, .inf]",
            json!(["12345678e9", "0123456789", "1.2.3", "500m", "2026-01-05", ".inf"]),
        ),
        ("1: a\ntrue: b\nc:\n", json!({"1": "a", "true": "b", "c": null})),
        ("a: |\n  x\n  \"y\"\nb: >-\n  x\n  y\n", json!({"a": "x\n\"y\"\n", "b": "x y"})),
        ("[&a {x: 1}, *a, &a 2, *a]", json!([{"x": 1}, {"x": 1}, 2, 2])),
        (
            "[&a {x: 1, y: 1}, {y: 2, <<: *a}, {<<: *a}, {<<: {}}]",
            json!([{"x": 1, "y": 1}, {"x": 1, "y": 2}, {"x": 1, "y": 1}, {}]),
        ),
        ("{<<: [{x: 1}, {x: 2, y: 2}], z: 3, '<<': 4}", json!({"x": 1, "y": 2, "z": 3, "<<": 4})),
    ];
    for (yaml, expected) in cases {
        assert_eq!(serde_json::from_str::<Value>(&yaml_to_json(yaml).unwrap()).unwrap(), expected, "{yaml}");
    }
}

#[test]
fn what_json_cannot_hold_is_refused() {
    for yaml in ["a: 1\n---\nb: 2", "[a]: 1", "<<: 1", "&a [*a]", "a: [", "a: &x 1\n---\nb: *x"] {
        assert!(yaml_to_json(yaml).is_err(), "{yaml}");
    }
}

#[test]
fn an_error_in_a_later_piece_has_its_line_in_the_file() {
    let item = "- kind: Namespace\n  metadata:\n    name: a\n";
    let text = format!("kind: List\nitems:\n{}- kind: *x\n{item}", item.repeat(100));
    for window_bytes in [100, WIDE] {
        assert!(read_named("input", &text, window_bytes).unwrap_err().message.starts_with("line 303, column 9: "));
    }
}
