"""The set-up page that `radard setup` serves to a phone. The daemon never imports it."""
