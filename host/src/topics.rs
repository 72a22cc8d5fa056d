//! The messages described by their types: for `apsis topics`, and for reading bulk arrays.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::report::say;

/// Prints every topic with its JSON Schema. The message reference and the Python types are made from this.
pub(crate) fn print() -> Result<(), Failure> {
    let mut generator = SchemaSettings::default().into_generator();
    let describe = |(topic, schema, reply): (apsis_kernel::Topic, schemars::Schema, _)| json!({ "name": topic.name, "delivery": format!("{:?}", topic.delivery).to_lowercase(), "reply": reply, "schema": schema });
    let topics: Vec<_> = apsis_messages::schemas(&mut generator).into_iter().map(describe).collect();
    let all = json!({ "protocol": apsis_kernel::PROTOCOL, "topics": topics, "$defs": generator.definitions() });
    say(serde_json::to_string_pretty(&all).map_err(Failure::input)?);
    Ok(())
}

/// The kind of number, such as `f8`, in a bulk array of a topic.
pub(crate) fn dtype(topic: &str, field: &str) -> Option<&'static str> {
    fn gather(schema: &Value, field: &str, found: &mut BTreeMap<String, String>) {
        found.extend(schema["dtype"].as_str().map(|dtype| (field.to_owned(), dtype.to_owned())));
        schema.as_object().into_iter().flatten().for_each(|(key, inner)| gather(inner, key, found));
        schema.as_array().into_iter().flatten().for_each(|inner| gather(inner, field, found));
    }
    static DTYPES: LazyLock<BTreeMap<&str, BTreeMap<String, String>>> = LazyLock::new(|| {
        let mut generator =
            SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
        let mut dtypes = BTreeMap::new();
        for (topic, schema, _) in apsis_messages::schemas(&mut generator) {
            gather(schema.as_value(), "", dtypes.entry(topic.name).or_default());
        }
        dtypes
    });
    DTYPES.get(topic)?.get(field).map(String::as_str)
}
