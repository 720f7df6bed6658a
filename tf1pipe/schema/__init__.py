"""What the bytes mean: fields, their decode recipe, the JSON form and inference."""
